"""What users see of the stored site, through commands and HTTP alone.

`make.py` asks the first release these questions, and the test asks this one.
"""

import csv
import hashlib
import re
import subprocess
import time
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin, urlsplit
from zipfile import ZipFile

import requests

HERE = Path(__file__).parent
DATA_FOLDER = HERE / "data-folder.zip"
BACKUP = HERE / "backup.zip"
EXPECTED = HERE / "expected.json"

PASSWORDS = {"admin": "paper lantern 1", "ada": "paper lantern 2", "zoë": "paper lantern 3"}
COMPLETION_CODE = "ALLDONE1"
UNFINISHED_IMPORT = "balloon"  # the category that it adds


class Visitor(requests.Session):
    def __init__(self, site):
        super().__init__()
        self.site = site

    def open(self, path, form=None, **options):
        """Get a page, or post a form to it. Any error status is an exception."""
        url = urljoin(self.site.url, path)
        if form is None:
            response = self.get(url, timeout=60)
        else:
            token = {"X-CSRFToken": self.cookies.get("csrftoken", "")}
            response = self.post(url, form, headers=token, timeout=60, **options)
        response.raise_for_status()
        return response

    def log_in_as_admin(self):
        self.open(self.site.login_link)
        self.open(self.site.login_link, {})
        return self

    def lines(self, path):
        return self.open(path).content.decode("utf-8-sig").splitlines()

    def rows(self, path):
        return list(csv.DictReader(self.lines(path)))


def digest(data):
    return hashlib.sha256(data).hexdigest()


def path_of(response):
    return urlsplit(response.url).path


def is_good(sha256):
    """The simulated raters' common taste, which accepts three photos in four."""
    return sha256[0] not in "0123"


def ticks(rater, sha256):
    if rater == "contrary":
        return not is_good(sha256)
    slips = digest(f"{rater} {sha256}".encode())[0] == "0"
    return is_good(sha256) != (slips and rater != "midway")


def box(rater, sha256):
    if rater == "contrary":
        return "0.01,0.02,0.2,0.25"
    left = 0.2 + int(digest(f"{rater} {sha256}".encode())[0], 16) / 200
    return f"{left:.3f},0.15,0.8,0.9"


class Visit:
    def __init__(self, admin, images):
        """`images` lists the SHA-256 of every stored photo."""
        self.admin, self.site, self.images = admin, admin.site, images

    @cached_property
    def by_display_copy(self):
        """Raters' pages name no photo, so each is recognised by the copy that staff see."""
        return {self.admin.open(f"/images/{one}/small.jpg").content: one for one in self.images}

    def photos_on(self, page):
        """The SHA-256 of each photo on a rater's page, in order."""
        sources = re.findall(r'<img src="(/r/[^"]+\.jpg)"', page.text)
        small = (source.replace("-large", "") for source in sources)
        return [self.by_display_copy[Visitor(self.site).open(one).content] for one in small]

    def rate(self, rater, link, pages=None):
        """Answer from wherever the link resumes, until the end or for so many pages."""
        browser, answered = Visitor(self.site), 0
        page = browser.open(link)
        while 'id="task"' in page.text and answered != pages:
            photos = self.photos_on(page)
            if 'name="box"' in page.text:
                form = {"box": box(rater, photos[0])}
            else:
                ticked = [place for place, one in enumerate(photos, 1) if ticks(rater, one)]
                form = {"photo": ticked} if ticked else {"none": "on"}
            following = browser.open(page.url, form)
            assert following.url != page.url, "the answer was refused"
            page, answered = following, answered + 1
        return page

    def whereabouts(self, link):
        page = Visitor(self.site).open(link)
        return {
            "path": path_of(page),
            "photos": self.photos_on(page),
            "has the code": COMPLETION_CODE in page.text,
        }

    def role(self, name):
        visitor = Visitor(self.site)
        visitor.open("/login/")
        visitor.open("/login/", {"username": name, "password": PASSWORDS[name]})
        if path_of(visitor.open("/studies/")) != "/studies/":
            return "refused"
        return "admin" if visitor.get(f"{self.site.url}/studies/new/").ok else "researcher"

    def stored_files(self):
        """The SHA-256 of each file in a new backup, which holds every original."""
        with TemporaryDirectory() as folder:
            self.site.run("backup", Path(folder, "new.zip"))
            with ZipFile(Path(folder, "new.zip")) as backup:
                return {digest(backup.read(name)) for name in backup.namelist()}

    def dataset(self, study):
        """A row for each photo in a study's dataset, with its label, credit and box."""
        coco = self.admin.open(f"/studies/{study}/export/annotations.json").json()
        boxes = {one["image_id"]: one for one in coco["annotations"]}
        names = {one["id"]: one["name"] for one in coco["categories"]}
        lines = ["source,author,licence,label,origin,left,top,width,height"]
        for image in coco["images"]:
            one = boxes[image["id"]]
            credit = [image["source"], image["author"], image["licence"]]
            cells = [*credit, names[one["category_id"]], one["origin"], *one["bbox"]]
            lines.append(",".join(map(str, cells)))
        return lines

    def look(self, tables, datasets, raters):
        """The site as it was stored."""
        return {
            "tables": {path: self.admin.lines(path) for path in tables},
            "datasets": {study: self.dataset(study) for study in datasets},
            "raters": {name: self.whereabouts(link) for name, link in raters.items()},
            "accounts": {name: self.role(name) for name in PASSWORDS},
        }

    def finish_rating(self, tables, raters):
        for name, link in raters.items():
            self.rate(name.split()[-1], link)
        return {
            "tables": {path: self.admin.lines(path) for path in tables},
            "raters": {name: self.whereabouts(link) for name, link in raters.items()},
        }

    def run_methods(self):
        """New runs. With another horizon nothing is cached, so the chosen model must load."""
        methods = [f"--method={name}" for name in ("full", "shape", "random", "typical")]
        self.site.run("run", "toadstool", *methods, "--seed=5", "--set=horizon=0.4", "--workers=1")
        return self.admin.lines("/exports/picks.csv")

    def finish_jobs(self, runs, with_import):
        """Start a worker, and wait for the jobs that were left unfinished."""

        def have_ended():
            finished = {int(row["run"]) for row in self.admin.rows("/exports/picks.csv")}
            pools = {row["category"] for row in self.admin.rows("/exports/photos.csv")}
            return finished >= set(runs) and (UNFINISHED_IMPORT in pools or not with_import)

        command = self.site.command("worker", "--workers=1")
        with subprocess.Popen(command, env=self.site.environment) as worker:
            deadline = time.monotonic() + 90
            try:
                while not have_ended() and time.monotonic() < deadline:
                    time.sleep(0.2)
            finally:
                worker.terminate()
        return {name: self.admin.lines(f"/exports/{name}.csv") for name in ("picks", "photos")}
