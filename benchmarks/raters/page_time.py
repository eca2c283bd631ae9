"""How long Chromium takes to show a page with its 50 photos, cold and warm.

python -m benchmarks.raters.page_time [DATA]
"""

import shutil
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.raters.photos import DATA, real_photos
from tests.drivers.browser import Browser
from tests.drivers.site import Site

CATEGORIES, PHOTOS = 5, 50
SLOW = {"offline": False, "latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 90_000}
LOADED = """async () => {
  await Promise.all([...document.querySelectorAll(".grid img")].map((image) => image.decode()));
  const entries = ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type));
  return [Math.max(...entries.map((entry) => entry.responseEnd)),
          entries.reduce((bytes, entry) => bytes + entry.transferSize, 0) / 1000];
}"""


def load(tab: Page, address: str) -> list[float]:
    """Give the milliseconds until the last photo arrived, and the kilobytes fetched."""
    tab.goto("about:blank")
    tab.goto(address)
    return tab.evaluate(LOADED)


def measure(site: Site) -> dict[str, list[list[float]]]:
    rater = Browser(site.port)
    page = rater.open(rater.open(site.create_study("timing"), {"consent": "on"}).path, {})
    times = defaultdict(list)
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        while page.photos:
            address = f"http://127.0.0.1:{site.port}{page.path}"
            first, second, slow = (chromium.new_page() for _ in range(3))
            slow.context.new_cdp_session(slow).send("Network.emulateNetworkConditions", SLOW)
            times["Cold: the server makes each copy"].append(load(first, address))
            times["Warm: copies made, a new browser"].append(load(second, address))
            times["Opened again in that browser"].append(load(second, address))
            times["Warm, at 1.6 Mbit/s and 150 ms"].append(load(slow, address))
            for tab in (first, second, slow):
                tab.close()
            page = rater.open(page.path, {"none": "on"})
    return times


def main() -> None:
    with TemporaryDirectory() as folder:
        site = Site(Path(folder))
        site.upload(real_photos(Path(sys.argv[1]) if sys.argv[1:] else DATA), CATEGORIES, PHOTOS)
        site.serve("--workers", 1)
        try:
            times = measure(site)
        finally:
            site.stop()
    print(f"| A page with {PHOTOS} photos, median of {CATEGORIES} | Time | Fetched |")
    print("|---|---|---|")
    for name, loads in times.items():
        milliseconds, kilobytes = map(median, zip(*loads, strict=True))
        print(f"| {name} | {milliseconds / 1000:.2f} s | {kilobytes:,.0f} kB |")


if __name__ == "__main__":
    main()
