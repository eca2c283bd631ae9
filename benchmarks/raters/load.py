"""200 simulated raters at once fill 17 categories x 20, with and without a killed server.

python -m benchmarks.raters.load [DATA]
"""

import random
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.raters.servers import DATA, Iconic, real_photos
from tests.drivers.browser import Browser, Page

RATERS, CATEGORIES, QUOTA, PHOTOS, LEASE_SECONDS = 200, 17, 20, 50, 25


@dataclass
class Crowd:
    """Simulated raters who misbehave, and remember every answer that the server acknowledged."""

    site: Iconic
    link: str
    kill_after: int | None = None  # acknowledged answers
    acknowledged: dict[tuple[str, str], set[str]] = field(default_factory=dict)
    events: list[str] = field(default_factory=list)
    due: threading.Event = field(default_factory=threading.Event)

    def wave(self, numbers: range, drop_out: bool) -> None:
        start = threading.Barrier(len(numbers))
        with ThreadPoolExecutor(len(numbers)) as pool:
            raters = [pool.submit(self.rate, number, drop_out, start) for number in numbers]
            if self.kill_after and not self.due.is_set() and self.due.wait(120):
                self.site.kill()
                self.site.serve()
            for rater in raters:
                rater.result()

    def rate(self, number: int, drop_out: bool, start: threading.Barrier) -> None:
        name, rng = f"simulated-{number}", random.Random(number)
        with closing(Browser(self.site.port)) as browser:
            start.wait()
            page = browser.open(f"{self.link}?participantId={name}")
            while "<form" in page.html:
                if not page.photos:
                    page = browser.open(
                        page.find('action="(.*?)"|$')[0] or page.path, {"consent": 1}
                    )
                elif drop_out and number % 7 == 0:
                    self.events.append("dropouts")
                    break
                else:
                    page = self.answer(browser, page, name, rng)
            self.events += ["requests cut off"] * browser.reconnections

    def answer(self, browser: Browser, page: Page, name: str, rng: random.Random) -> Page:
        for photo in rng.sample(page.find(r'<img src="(.*?)"'), 2):
            browser.insist(photo)
        form = {"photo": rng.sample(page.photos, rng.randint(1, len(page.photos) - 1))}
        habit = (len(self.acknowledged) + 1) % 4
        if habit == 0:
            self.events.append("double submissions")
            with closing(Browser(self.site.port)) as twin, ThreadPoolExecutor(1) as pool:
                second = pool.submit(twin.insist, page.path, form)
                following, _ = browser.insist(page.path, form)
                second.result()
        else:
            following, _ = browser.insist(page.path, form)
        self.acknowledged[name, page.find("<h1>(.*?)</h1>")[0]] = set(form["photo"])
        if self.kill_after and len(self.acknowledged) >= self.kill_after:
            self.due.set()
        if habit == 1:
            self.events.append("went back and resubmitted")
            browser.open(page.path)
            return browser.open(page.path, {"none": "on"})
        return browser.open(following)


def stored_answers(site: Iconic, study: str) -> dict[tuple[str, str], set[str]]:
    """The positions that each participant ticked in each category, according to the exports."""
    names = {row["rater"]: row["participant"] for row in site.table("study", "payments", study)}
    answers = defaultdict(set)
    for vote in site.table("study", "export", study, "votes"):
        ticked = answers[names[vote["rater"]], vote["category"]]
        if vote["clicked"] == "1":
            ticked.add(vote["position"])
    return answers


def fill(crowd: Crowd, raters: int, let_leases_lapse: Callable[[], object]) -> None:
    """Send the crowd in, then a few replacements for its dropouts."""
    crowd.wave(range(raters), drop_out=True)
    let_leases_lapse()
    crowd.wave(range(raters, raters + crowd.events.count("dropouts")), drop_out=False)


def measure(site: Iconic, study: str, kill_after: int | None) -> dict[str, object]:
    lease = f"lease_minutes={LEASE_SECONDS / 60}"
    crowd = Crowd(site, site.open_study(study, "--raters", QUOTA, "--set", lease), kill_after)
    fill(crowd, RATERS, lambda: time.sleep(LEASE_SECONDS))
    stored = stored_answers(site, study)
    per_category = Counter(category for _, category in stored)
    log = site.folder / "site" / "iconic.log"
    return {
        "Answers acknowledged": len(crowd.acknowledged),
        "Answers stored": len(stored),
        "Lost or altered": sum(stored.get(key) != one for key, one in crowd.acknowledged.items()),
        f"Categories with exactly {QUOTA} raters": list(per_category.values()).count(QUOTA),
        "Server errors": log.read_text().count(" ERROR ") if log.exists() else 0,
        **{event.capitalize(): count for event, count in Counter(crowd.events).items()},
    }


def main() -> None:
    with TemporaryDirectory() as folder:
        site = Iconic(Path(folder))
        site.upload(real_photos(Path(sys.argv[1]) if sys.argv[1:] else DATA), CATEGORIES, PHOTOS)
        site.serve()
        try:
            steady, killed = measure(site, "steady", None), measure(site, "killed", 120)
        finally:
            site.stop()
    print(f"| {RATERS} simulated raters, {CATEGORIES} categories | Steady | Killed in mid-load |")
    print("|---|---|---|")
    for name in steady | killed:
        print(f"| {name} | {steady.get(name, 0)} | {killed.get(name, 0)} |")


if __name__ == "__main__":
    main()
