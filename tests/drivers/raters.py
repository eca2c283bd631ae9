"""A crowd of simulated raters, who reach a served site over HTTP."""

import random
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field

from tests.drivers.browser import Browser, Page
from tests.drivers.site import Site


@dataclass
class Crowd:
    """Simulated raters who misbehave, and remember every answer that the server acknowledged."""

    site: Site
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
                self.site.serve("--workers", 1, port=self.site.port)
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
            self.events.extend("requests cut off" for _ in range(browser.reconnections))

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


def stored_answers(site: Site, study: str) -> dict[tuple[str, str], set[str]]:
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
