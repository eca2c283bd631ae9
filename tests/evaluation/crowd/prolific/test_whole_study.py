"""A served site runs a study on a mock Prolific, for sixty simulated participants.

It is killed three times: among the raters, in an approval, and in the payment of bonuses.
"""

import random
import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit
from zipfile import ZipFile

from tests.drivers.browser import Browser
from tests.evaluation.crowd.prolific.support import calls, local
from tests.mock_prolific import MockProlific
from tests.support import drawn, eventually

CATEGORIES, QUOTA, PAGES, PLACES = 6, 18, 3, 36
MISHAPS = {"declines": 6, "returns": 6, "times out": 6, "fails practice": 3, "fails checks": 3}
FINISH = ("finishes", "fails checks")
SETTINGS = [
    "practice=yes",
    "instruction_checks=yes",
    "rules=failed-checks",
    "rules=failed-practice",
]


class Admin:
    def __init__(self, site):
        self.browser = Browser(site.port)
        self.browser.open(link := urlsplit(site.login_link).path, self.hidden(link))

    def send(self, path, to=None, **fields):
        """Open a page, and post its hidden fields with these, to its own address or another."""
        self.browser.open(to or path, self.hidden(path) | fields)
        return self.browser.open(path)

    def hidden(self, path):
        html = self.browser.open(path).html
        return dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', html))


def take_part(site, participant, fate):
    with closing(Browser(site.port)) as browser:
        page = browser.open(local(participant.link()))
        if fate == "declines":
            query = page.find('href="([^"]*)">[^<]*decline')[0]
            page = browser.open(page.path.partition("?")[0] + query)
        while "<form" in page.html:
            if "Page 3 of" in page.html and fate in ("returns", "times out"):
                return participant.give_back() if fate == "returns" else participant.time_out()
            action = page.find('action="(.*?)"|$')[0] or page.path
            page = browser.open(action, answer(page, fate))
    participant.complete(page.find(r"complete\?cc=(\w+)")[0])
    return participant.give_back() if participant.record["return_requested"] else None


def answer(page, fate):
    if attempt := page.find(r'name="attempt" value="(\d)"'):
        return {"attempt": attempt, "photo": [1] if fate == "fails practice" else [2, 6]}
    asked = page.find(r"choose “(\w+)”|$")[0]
    wrong = "Apple" if asked == "Chair" else "Chair"
    return {"consent": 1, "photo": 1, "reply": wrong if fate == "fails checks" else asked}


class Killer:
    """Kills the site once Prolific has acted on a call, and before it has answered."""

    def __init__(self, site):
        self.site, self.kills, self.lock = site, 0, threading.Lock()

    def __call__(self, perform=lambda: None):
        perform()
        with self.lock:
            self.site.kill()
            self.site.serve("--workers", 1, port=self.site.port)
            self.kills += 1


def test_every_page_gets_its_quota_and_everybody_is_paid_once(site, tmp_path):
    fates = list(Counter(MISHAPS).elements()) + ["finishes"] * (PLACES - 8)
    random.Random(0).shuffle(fates)
    fates += ["finishes"] * 8
    site.upload((photo for _, photo in drawn("tulip", 4 * CATEGORIES)), CATEGORIES, each=4)
    options = [word for setting in SETTINGS for word in ("--set", setting)]
    site.create_study("Paid", "--draft", "--raters", QUOTA, "--pages", PAGES, *options)

    with MockProlific(signs_links=True) as prolific:
        site.environment |= {
            "ICONIC_PROLIFIC_TOKEN": prolific.token,
            "ICONIC_PROLIFIC_API": prolific.api,
            "ICONIC_PROLIFIC_SITE": prolific.url,
        }
        admin, kill, home = Admin(site.serve("--workers", 1)), Killer(site), "/studies/1/payments/"
        offer = {
            "reward": "0.75",
            "minutes": 4,
            "title": "Photos",
            "description": "Look at photos.",
        }
        admin.send(home, **offer, devices="desktop")
        admin.send(f"{home}publish/", approves="on", spare=2)
        (study_id,) = prolific.studies
        prolific.intercept("POST", "submissions/.*/transition", kill)

        def look_in():
            """What an admin does who looks in now and then: whatever the page offers."""
            assert not any(one.exception() for one in at_work if one.done())
            page = admin.send(home, f"{home}poll/")
            if "Approve all finished raters" in page.html:
                admin.send(home, f"{home}approve/")
            if "Buy more places" in page.html:
                with_offer = admin.hidden(f"{home}places/")
                if "total" in with_offer and all(one.done() for one in at_work):
                    admin.browser.open(f"{home}places/", with_offer)

        people, at_work = [], []
        with ThreadPoolExecutor(6) as pool:
            for fate in fates:
                people.append(eventually(lambda: prolific.accept(study_id) or look_in()))
                at_work.append(pool.submit(take_part, site, people[-1], fate))
                if len(people) == 30:
                    at_work[10].result()
                    kill()
            for one in at_work:
                one.result()
        finishers = [p for p, fate in zip(people, fates, strict=True) if fate in FINISH]
        eventually(lambda: all(one.rewards for one in finishers) or look_in())

        admin.send(home, f"{home}bonus/", bonus="0.25")
        payment = eventually(lambda: "batch" in (found := admin.hidden(home)) and found)
        prolific.intercept("POST", "/pay/", kill)
        admin.browser.open(f"{home}bonus/pay/", payment)
        eventually(lambda: kill.kills == 3)
        assert "Nothing more was paid" in admin.browser.open(f"{home}bonus/pay/", payment).html
        eventually(lambda: "not confirmed" not in admin.browser.open(home).html)

        assert (len(people), kill.kills) == (60, 3)
        for person, fate in zip(people, fates, strict=True):
            assert (person.rewards, person.bonuses) == ((1, [25]) if fate in FINISH else (0, []))
        told = Counter((one.path, one.body["action"]) for one in calls(prolific, "transition/"))
        approvals = {path: times for (path, action), times in told.items() if action == "APPROVE"}
        assert list(approvals.values()) == [1] * (PLACES + 3)
        assert "REJECT" not in {action for _, action in told}
        assert prolific.studies[study_id]["total_available_places"] == PLACES + 3

        votes = site.table("study", "export", "Paid", "votes")
        pages = {(vote["category"], vote["rater"]) for vote in votes}
        assert list(Counter(category for category, _ in pages).values()) == [QUOTA] * CATEGORIES
        assert list(Counter(rater for _, rater in pages).values()) == [PAGES] * PLACES

        site.run("backup", tmp_path / "backup.zip")
        backup = ZipFile(tmp_path / "backup.zip")
        kept = [path.read_bytes() for path in site.folder.rglob("*") if path.is_file()]
        shown = [admin.browser.open(path).html.encode() for path in (home, "/studies/1/")]
        everything = [*kept, *shown, *map(backup.read, backup.namelist())]
        assert not any(prolific.token.encode() in one for one in everything)
