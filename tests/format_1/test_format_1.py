"""A data folder and a backup that the first release made must open whole in every later one.

The expected values are the first release's own answers (see `make.py`). When this test fails,
mend the migration or the code: the three stored files do not change.
"""

import csv
import json
import os
import re
from contextlib import contextmanager
from html import unescape
from types import SimpleNamespace
from urllib.parse import urldefrag, urljoin, urlsplit
from zipfile import ZipFile

import pytest
from django.conf import settings

from tests.drivers.site import Site
from tests.format_1 import visit
from tests.format_1.visit import Visit, Visitor

EXPECTED = json.loads(visit.EXPECTED.read_text(encoding="utf-8"))
ASKED = EXPECTED["asked"]
# Later releases may estimate these better from the same votes.
ESTIMATES = {"low", "high", "p", "p_uncorrected", "alpha", "note", "confidence", "accuracy"}
# Runs share their numbers with other jobs, so those of later ones are not fixed.
LAST_STORED_RUN = max(ASKED["unfinished runs"])


@contextmanager
def empty_database():
    """The DATABASE_URL for a new site: on the tests' PostgreSQL server, if they have one."""
    if not settings.DATABASE_URL:
        yield ""
        return
    import psycopg

    name = f"iconic_format_1_{os.getpid()}"
    with psycopg.connect(settings.DATABASE_URL, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(settings.DATABASE_URL)._replace(path=f"/{name}").geturl()
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="module", params=["data folder", "backup"])
def seen(request, tmp_path_factory):
    """What today's code answers, in the order in which the first release was asked."""
    site = Site(tmp_path_factory.mktemp("format-1"))
    from_backup = request.param == "backup"
    with empty_database() as database:
        if from_backup:
            site.environment["DATABASE_URL"] = database
            site.run("restore", visit.BACKUP)
        else:
            with ZipFile(visit.DATA_FOLDER) as archive:
                archive.extractall(site.folder)
        try:
            tour = Visit(Visitor(site.serve("--workers=0")).log_in_as_admin(), ASKED["images"])
            yield SimpleNamespace(
                tour=tour,
                from_backup=from_backup,
                stored=tour.look(ASKED["tables"], ASKED["datasets"], ASKED["raters"]),
                rated=tour.finish_rating(ASKED["tables after rating"], ASKED["raters"]),
                new_runs=tour.run_methods(),
                # A backup leaves out an unfinished import's working files.
                finished=tour.finish_jobs(ASKED["unfinished runs"], with_import=not from_backup),
            )
        finally:
            site.stop()


def is_same(cell, wanted):
    """A fraction may differ in its last digit, as it does between processors."""
    try:
        return cell == wanted or float(cell) == pytest.approx(float(wanted), abs=1e-4)
    except ValueError:
        return False


def assert_same_rows(name, found, expected):
    """Compare by the first release's columns, so that later ones may add their own."""
    columns = [column for column in next(csv.reader(expected)) if column not in ESTIMATES]

    def rows(lines):
        return sorted([cell(row, column) for column in columns] for row in csv.DictReader(lines))

    if "labels" in name:  # the changelog gives this step
        expected = [line.replace(",raters", ",people") for line in expected]

    def cell(row, column):
        """The first release listed the code beside raters who had not finished, too."""
        if column == "run" and row[column].isdecimal() and int(row[column]) > LAST_STORED_RUN:
            return "new"
        is_unearned = column == "completion_code" and not row["finished"]
        return "" if is_unearned else row[column]

    assert len(found) == len(expected), name
    for row, wanted in zip(rows(found), rows(expected), strict=True):
        assert all(map(is_same, row, wanted)), f"{name}: {columns} were {wanted}, and are {row}"


def test_every_table_is_as_it_was(seen):
    for path, expected in EXPECTED["stored"]["tables"].items():
        assert_same_rows(path, seen.stored["tables"][path], expected)


def test_datasets_keep_their_labels_credit_and_boxes(seen):
    for study, expected in EXPECTED["stored"]["datasets"].items():
        assert_same_rows(f"study {study}", seen.stored["datasets"][study], expected)


def test_every_photo_keeps_its_bytes(seen):
    assert set(ASKED["images"]) <= seen.tour.stored_files()


def test_accounts_keep_their_passwords_and_roles(seen):
    assert seen.stored["accounts"] == {"admin": "admin", "ada": "researcher", "zoë": "admin"}


def test_raters_links_resume_at_the_same_page_with_the_same_photos(seen):
    assert seen.stored["raters"] == EXPECTED["stored"]["raters"]


def test_raters_finish_and_known_answers_still_exclude_the_contrary_one(seen):
    assert seen.rated["raters"] == EXPECTED["rated"]["raters"]
    for path, expected in EXPECTED["rated"]["tables"].items():
        assert_same_rows(path, seen.rated["tables"][path], expected)


def test_a_newcomer_sees_the_example_and_can_take_part(seen):
    caption, sha256 = ASKED["example"]
    browser = Visitor(seen.tour.site)
    instructions = browser.open(ASKED["rating link"], {"consent": "on"})
    assert (caption in instructions.text, seen.tour.photos_on(instructions)) == (True, [sha256])
    browser.open(instructions.url, {})
    assert "your 2 pages are saved" in seen.tour.rate("newcomer", instructions.url).text


def test_the_same_seed_gives_the_same_picks_with_the_retrained_model(seen):
    assert_same_rows("picks", seen.new_runs, EXPECTED["new runs"])


def test_unfinished_runs_end_with_the_picks_of_the_first_release(seen):
    assert_same_rows("picks", seen.finished["picks"], EXPECTED["finished"]["picks"])


def test_an_unfinished_import_ends_or_from_a_backup_changes_nothing(seen):
    before = EXPECTED["stored"]["tables"]["/exports/photos.csv"]
    after = EXPECTED["finished"]["photos"]
    assert_same_rows("photos", seen.finished["photos"], before if seen.from_backup else after)


def test_staff_pages_open(seen):
    """Follows links from the home page, to one page of each sort in each study and run."""
    pages, waiting = {}, ["/"]
    while waiting:
        path = waiting.pop()
        sort = re.sub(r"(?<!/studies)(?<!/runs)/\d+|\?.*", "", path)
        if sort not in pages and not re.search(r"\.\w+$|^/(r|join|admin)/|/preview/", sort):
            pages[sort] = seen.tour.admin.open(path).text
            links = re.findall(r'<a [^>]*href="(/[^"]*)"', pages[sort])
            waiting += [urldefrag(urljoin(path, unescape(link))).url for link in links]
    assert {"/studies/6/", "/runs/16/", "/models/"} <= set(pages)
    assert "Took part twice" in pages["/studies/1/"]
