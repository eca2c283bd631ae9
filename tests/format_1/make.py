"""Have the first release make a small site, and record what it answers about it.

    python -m tests.format_1.make CHECKOUT/.venv/bin/iconic

CHECKOUT is commit 9801208, installed. The photos are drawn and the raters are simulated. Tokens
and orders are random, so this replaces all three files: the folder, its backup and the answers.
"""

import json
import re
import sqlite3
import sys
from contextlib import closing
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from zipfile import ZIP_DEFLATED, ZipFile

from PIL import Image

from pipeline.sources.sample import draw_pool
from tests.drivers.site import Site
from tests.format_1 import visit
from tests.format_1.visit import Visit, Visitor, is_good, path_of

POOLS = {"tulip": 16, "sailboat": 16, "toadstool": 8}
BOTH = ("--category=tulip", "--category=sailboat")
# The log names the machine's folders, and the rest is made again when it is needed.
LEFT_OUT = re.compile(r"iconic\.log|reserve|.*\.lock|files/copies/.*")
CHANGED_BY_ANSWERS = ("votes", "labels", "boxes", "drawings")

# These two run in the first release's shell, so they use its names.
WORK_UNTIL = """
from pipeline import stages
from pipeline.models import Chunk

def work_until(job, stage):
    while chunk := job.chunks.filter(status="waiting", stage__lt=stage).order_by("pk").first():
        stages.perform(chunk.pk, "worker")
"""
STOP_MIDWAY = """
from pipeline.methods import METHODS
from pipeline.models import Import
from pipeline.runs import find_categories, launch_runs

def run_until(category, method, stage):
    given = {method: {"keep": 10}}
    (run,) = launch_runs(find_categories([category]), [METHODS[method]], 1, given)
    work_until(run, stage)
    return run

killed = run_until("tulip", "full", 2)
stages.perform(killed.chunks.get(status="waiting").pk, "worker")
stages.claim(killed.chunks.get(status="waiting").pk, "a worker that was killed")
# So that its silence is long enough whatever the clock says.
Chunk.objects.filter(status="running").update(heartbeat="2000-01-01T00:00Z")
runs = [killed, run_until("sailboat", "full", 4), run_until("tulip", "shape", 1)]
work_until(Import.objects.latest("pk"), 1)
print([run.pk for run in runs])
"""


def small_photos(category, count, seed=0):
    for name, data in draw_pool(category, count, seed):
        picture, file = Image.open(BytesIO(data)), BytesIO()
        picture.thumbnail((160, 160))
        picture.save(file, "JPEG", quality=75)
        yield name, file.getvalue()


def zipped(files):
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def first_release(program, folder):
    site = Site(folder, [program])
    site.working_folder = folder.parent  # its server imports whatever it finds there
    return site


class Maker:
    def __init__(self, program, scratch):
        self.site, self.scratch = first_release(program, scratch / "made"), scratch
        self.raters = {}

    def query(self, sql, *values):
        with closing(sqlite3.connect(self.site.folder / "iconic.sqlite3")) as database:
            return database.execute(sql, values).fetchall()

    def images(self):
        return [sha256 for (sha256,) in self.query("SELECT sha256 FROM pipeline_image")]

    def shell(self, code):
        return self.site.run("shell", "--no-imports", "-c", WORK_UNTIL + code).stdout

    def file(self, name, data):
        (self.scratch / name).write_bytes(data)
        return self.scratch / name

    def make(self):
        self.site.serve("--workers=0")
        self.admin = Visitor(self.site).log_in_as_admin()
        try:
            self.add_accounts()
            self.add_photos_and_picks()
            self.rating_study()
            self.ranking_study()
            self.clean_up()
            self.box_study()
            self.import_votes()
            self.site.run("study", "simulate", "Rating", "--lead=10")
            self.retrain()
            self.send_photos({visit.UNFINISHED_IMPORT: 4})
            self.unfinished_runs = json.loads(self.shell(STOP_MIDWAY))
        finally:
            self.site.stop()

    def add_accounts(self):
        for name, role in (("ada", "researcher"), ("zoë", "admin")):
            page = self.admin.open("/account/invite/", {"role": role})
            link = re.search(r"/login/[\w-]+/", page.text)[0]
            colleague, password = Visitor(self.site), visit.PASSWORDS[name]
            colleague.open(link)
            colleague.open(link, {"username": name, "password1": password, "password2": password})
        password = visit.PASSWORDS["admin"]
        self.admin.open("/account/", {"new_password1": password, "new_password2": password})

    def send_photos(self, pools):
        """From the browser, since `iconic add` would record a path on this machine."""
        files, manifest = {}, ["category,file,author,licence"]
        for category, count in pools.items():
            for name, data in small_photos(category, count):
                files[f"{category}/{name}"] = data
                manifest.append(f"{category},{category}/{name},Iconic’s pen,CC0")
        archive = zipped(files | {"manifest.csv": "\n".join(manifest)})
        self.admin.open("/add/", {}, files={"files": ("drawn.zip", archive)})

    def add_photos_and_picks(self):
        self.send_photos(POOLS)
        self.shell("from pipeline.models import Import; work_until(Import.objects.get(), 99)")
        methods = [f"--method={name}" for name in ("full", "shape", "random", "typical", "search")]
        self.site.run("run", "tulip", "sailboat", *methods, "--set=keep=7")
        picks = {
            f"mine/{category}/{name}": data
            for category in ("tulip", "sailboat")
            for name, data in [*small_photos(category, 1), *list(small_photos(category, 3, 1))[1:]]
        }
        self.site.run("upload", self.file("picks.zip", zipped(picks)))

    def draft(self, name, *options):
        code = f"--set=completion_code={visit.COMPLETION_CODE}"
        self.site.run("study", "create", name, "--draft", code, "--set=least_seconds=0", *options)
        ((self.study, self.code),) = self.query(
            "SELECT id, code FROM evaluation_study WHERE name = ?", name
        )
        self.name = name
        self.items = self.query(
            "SELECT item.id, sha256 FROM evaluation_item item "
            "JOIN pipeline_image image ON image.id = image_id "
            "JOIN evaluation_studycategory category ON category.id = category_id "
            "WHERE study_id = ? ORDER BY sha256",
            self.study,
        )

    def act(self, action, form, **options):
        page = self.admin.open(f"/studies/{self.study}/{action}/", form, **options)
        assert "notice error" not in page.text, page.text

    def mark_known(self, count):
        """Give so many good photos, and as many bad ones, a known answer."""
        for item, _ in [one for one in self.items if is_good(one[1])][:count]:
            self.act(f"photos/{item}", {"mark": "tick"})
        for item, _ in [one for one in self.items if not is_good(one[1])][:count]:
            self.act(f"photos/{item}", {"mark": "leave"})

    def open_and_rate(self, pages):
        """`pages` says how many each rater answers; None is all."""
        self.act("status", {"change": "open"})
        tour = Visit(self.admin, self.images())
        for rater, count in pages.items():
            browser = Visitor(self.site)
            home = browser.open(f"/join/{self.code}/?participantId={rater}", {"consent": "on"})
            link = self.raters[f"{self.name} {rater}"] = path_of(home)
            browser.open(link, {})
            tour.rate(rater, link, count)

    def rating_study(self):
        """Its rule excludes the contrary rater, once they finish, if the known answers last."""
        methods = [f"--method={name}" for name in ("full", "random", "mine")]
        self.draft("Rating", *BOTH, *methods, "--raters=8", "--set=rules=known-answers")
        self.mark_known(2)
        self.act(f"photos/{self.items[-1][0]}", {"mark": "withdrawn"})
        ((name, photo),) = small_photos("tulip", 1, seed=2)
        example = {"good": "on", "caption": "One tulip, large and clear"}
        self.act("examples", example, files={"photo": (name, photo)})
        self.open_and_rate({"midway": 1, "contrary": 1, "a": None, "b": None, "c": None, "d": None})
        ((rater,),) = self.query("SELECT id FROM evaluation_rater WHERE participant = 'd'")
        self.act(f"raters/{rater}/review", {"reason": "Took part twice"})

    def ranking_study(self):
        methods = ("--method=typical", "--method=search")
        groups = "--set=groups=living: tulip; built: sailboat"
        self.draft("Ranking", "--kind=ranking", *BOTH, *methods, "--set=depth=10", groups)
        self.open_and_rate({"midway": 1, "a": None, "b": None})

    def clean_up(self):
        options = ("--method=full", "--set=take=ranking", "--pages=2")
        self.draft("Clean-up", "--kind=cleanup", *BOTH, *options)
        self.mark_known(1)
        self.open_and_rate({"midway": 1, "a": None, "b": None, "c": None, "e": None})
        self.act(f"labels/{self.items[1][0]}", {"ruling": "accept"})
        self.act(f"labels/{self.items[-1][0]}", {"ruling": "reject"})

    def box_study(self):
        self.draft("Boxes", "--kind=boxes", "--category=toadstool", "--set=photos=6", "--raters=4")
        self.open_and_rate({"midway": 2, "a": None, "b": None, "contrary": None})
        self.act(f"boxes/{self.items[0][0]}/decide", {"box": "0.1,0.2,0.6,0.7"})
        self.act(f"boxes/{self.items[1][0]}/decide", {"none": "on"})

    def import_votes(self):
        rows = [
            f"simulated-{rater},{category},{image}.jpg,{'AB'[image % 2]},{int(image > rater % 3)}"
            for rater in range(4)
            for category in ("fox", "猫")
            for image in range(4)
        ]
        table = "\n".join(["rater,category,image,method,clicked", *rows])
        self.site.run("study", "import", "Elsewhere", self.file("votes.csv", table.encode()))

    def retrain(self):
        """Boxes go on accepted photos, so that the clean-up's dataset shows each of them."""
        labels = self.site.table("study", "export", "Clean-up", "labels")
        accepted = [row["image"] for row in labels if row["status"] == "accepted"][2:]
        rows = [f"{name},0.{20 + number},0.1,0.85,0.9" for number, name in enumerate(accepted)]
        table = "\n".join(["file,x0,y0,x1,y1", *rows])
        self.site.run("boxes", self.file("boxes.csv", table.encode()))
        self.site.run("refit", "--use")

    def questions(self):
        tables = ["/exports/photos.csv", "/exports/picks.csv"]
        studies = self.query("SELECT id, name, kind FROM evaluation_study ORDER BY id")
        for study, name, _ in studies:
            offered = self.site.run("study", "export", name).stdout
            for table in re.findall(r"^(\S+?) *csv ", offered, re.MULTILINE):
                if table != "columns":
                    tables.append(f"/studies/{study}/export/{table}.csv")
            tables.append(f"/studies/{study}/payments.csv")
        tables += [f"/studies/1/export/{table}.csv?everyone=1" for table in ("votes", "pages")]
        rated = re.compile(rf"/studies/[1-4]/export/({'|'.join(CHANGED_BY_ANSWERS)})\.")
        return {
            "images": self.images(),
            "tables": tables,
            "tables after rating": [path for path in tables if rated.match(path)],
            "datasets": [str(study) for study, _, kind in studies if kind in ("cleanup", "boxes")],
            "raters": self.raters,
            "unfinished runs": self.unfinished_runs,
            "rating link": "/join/{}/".format(
                *self.query("SELECT code FROM evaluation_study WHERE name = 'Rating'")[0]
            ),
            "example": self.query(
                "SELECT caption, sha256 FROM evaluation_example "
                "JOIN pipeline_image image ON image.id = image_id"
            )[0],
        }

    def store(self):
        visit.BACKUP.unlink(missing_ok=True)
        self.site.run("backup", visit.BACKUP)
        visit.BACKUP.chmod(0o644)
        with ZipFile(visit.DATA_FOLDER, "w", ZIP_DEFLATED, compresslevel=9) as archive:
            for path in sorted(self.site.folder.rglob("*")):
                name = path.relative_to(self.site.folder).as_posix()
                if path.is_file() and not LEFT_OUT.fullmatch(name):
                    archive.write(path, name)


def check_for_paths(*folders):
    for path in (visit.DATA_FOLDER, visit.BACKUP):
        with ZipFile(path) as archive:
            for name in archive.namelist():
                data = archive.read(name)
                assert not any(f"{one}/".encode() in data for one in folders), f"a path in {name}"


def answers(site, asked):
    with ZipFile(visit.DATA_FOLDER) as archive:
        archive.extractall(site.folder)
    site.serve("--workers=0")
    try:
        tour = Visit(Visitor(site).log_in_as_admin(), asked["images"])
        return {
            "stored": tour.look(asked["tables"], asked["datasets"], asked["raters"]),
            "rated": tour.finish_rating(asked["tables after rating"], asked["raters"]),
            "new runs": tour.run_methods(),
            "finished": tour.finish_jobs(asked["unfinished runs"], with_import=True),
        }
    finally:
        site.stop()


def main(program):
    with TemporaryDirectory() as scratch:
        maker = Maker(program, Path(scratch))
        maker.make()
        asked = maker.questions()
        maker.store()
        check_for_paths(gettempdir(), program.parents[2], visit.HERE)
        opened = first_release(program, Path(scratch, "opened"))
        record = {"asked": asked, **answers(opened, asked)}
    visit.EXPECTED.write_text(json.dumps(record, ensure_ascii=False, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
