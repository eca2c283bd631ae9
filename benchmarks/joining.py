"""What joining an open link costs an honest phone, and what 10,000 joins cost a program.

python -m benchmarks.joining

Chromium runs the site's own script, and a phone is taken to need four times its CPU time.
"""

import os
import shutil
from statistics import median
from tempfile import TemporaryDirectory

import django
from playwright.sync_api import sync_playwright

from tests.drivers.site import ROOT

JOINS, ROUNDS, SLOWER = 10_000, 15, 4
FORM = '<form><input name="proof" data-puzzle="{}:" data-tries="{}" data-parts="{}"></form>'
SOLVED = "document.querySelector('input').value"


def phone_seconds(tries: int, parts: int) -> list[float]:
    seconds = []
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for seed in range(ROUNDS):
            tab = chromium.new_page()
            tab.set_content(FORM.format(f"{seed:032x}", tries, parts))
            tools = tab.context.new_cdp_session(tab)
            tools.send("Performance.enable", {"timeDomain": "threadTicks"})
            tab.add_script_tag(path=ROOT / "iconic_site/static/iconic/puzzle.js")
            tab.wait_for_function(SOLVED)
            metrics = {
                m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]
            }
            seconds.append(metrics["TaskDuration"] * SLOWER)
            tab.close()
    return seconds


def report() -> None:
    from evaluation.crowd import joins, puzzles

    seconds = phone_seconds(joins.LEAST_TRIES, puzzles.PARTS)
    rate = joins.LEAST_TRIES / median(seconds)
    print(f"The least price takes a phone {median(seconds):.1f} s (at most {max(seconds):.1f} s).")
    print("\n| In the last hour | Hashes | At that phone's rate |\n|---|---|---|")
    cases = {f"{count:,} joins from this address": (count, count) for count in (300, 500, 1000)}
    for name, counts in (cases | {"A flood from other addresses": (0, JOINS)}).items():
        print(f"| {name} | {joins.price(*counts):,} | {joins.price(*counts) / rate:.1f} s |")

    most = next(n for n in range(JOINS) if joins.price(n, n) > joins.MOST_TRIES)
    alone = sum(joins.price(n, n) for n in range(most))
    spread = sum(joins.price(0, n) for n in range(JOINS))
    print(f"\nOne address is given no puzzle after {most:,} joins in an hour: {alone:.1e} hashes.")
    print(f"{JOINS:,} joins in an hour from many addresses are priced at {spread:.1e} hashes.")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ.update(ICONIC_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="iconic_site.settings")
        django.setup()
        report()
