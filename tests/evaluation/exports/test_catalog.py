import json
import zipfile
from io import BytesIO, StringIO
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from evaluation.exports.catalog import describe, export
from evaluation.models import Assignment, Item, Rater
from evaluation.results import formats, latex
from evaluation.studies.import_votes import import_votes
from evaluation.studies.options import create_from_options
from evaluation.studies.withdraw import withdraw
from pipeline.errors import UserError
from tests.evaluation.support import results_of
from tests.support import make_category, make_run

AWKWARD = ["=1+1", "$x_1$ & 50% {a}", "_hidden", "<b>\x0b</b>", '-é, "水"']


def data(study, name, format=None, **options):
    return b"".join(export(results_of(study, **options), name, format))


def frame(study, name, **options):
    return pd.read_csv(BytesIO(data(study, name, **options)))


@pytest.fixture
def rated(db):
    """Two methods that share picks. Of five raters, one is excluded and some photos went unseen."""
    for name in ("tulip", "sailboat"):
        category = make_category(name, 8)
        photos = list(category.pool())
        make_run(category, "full", photos[:5])
        make_run(category, "mine", photos[3:])
    study = create_from_options("rated")
    withdraw(Item.objects.get(name="tulip-001.jpg"), True)
    rng = np.random.default_rng(0)
    for index in range(5):
        rater = Rater.objects.create(study=study, pseudonym=f"r{index}", excluded=index == 4)
        for number, task in enumerate(study.tasks.all(), 1):
            Assignment.objects.create(
                study=study,
                rater=rater,
                task=task,
                number=number,
                order=rng.permutation(task.items).tolist(),
                answer=rng.choice([0, 0, 0, 1, 1, 1, None], len(task.items)).tolist(),
                submitted="2030-01-02T03:04:05+01:00",
                holding=not rater.excluded,
            )
    return study


def test_votes_list_what_each_rater_saw_where(rated):
    answer = rated.answers().first()
    names = dict(Item.objects.values_list("pk", "name"))
    expected = {
        (names[item], position, vote)
        for position, (item, vote) in enumerate(zip(answer.order, answer.answer, strict=True), 1)
        if vote is not None
    }
    rows = frame(rated, "votes").query(
        "rater == @answer.rater.pseudonym and page == @answer.number"
    )
    assert set(zip(rows.image, rows.position, rows.clicked, strict=True)) == expected


def test_votes_read_by_pandas_reproduce_the_scores(rated):
    groups = frame(rated, "votes").groupby(["category", "method"])
    scores = frame(rated, "scores").set_index(["category", "method"]).sort_index()
    each = scores.drop("(all)")
    assert np.allclose(each.rate, groups.clicked.mean())
    assert np.allclose(each.score, groups.clicked.sum() / groups.image.nunique())
    assert each.raters.tolist() == groups.rater.nunique().tolist()
    assert np.allclose(scores.loc["(all)"].rate, groups.clicked.mean().groupby("method").mean())


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_votes_survive_a_round_trip(rated, format):
    again = import_votes("again", BytesIO(data(rated, "votes", format)))
    for table in ("votes", "scores", "comparisons", "agreement", "positions"):
        pd.testing.assert_frame_equal(frame(again, table), frame(rated, table))


def test_excluded_raters_count_only_when_asked_for(rated):
    assert set(frame(rated, "votes").rater) == {"r0", "r1", "r2", "r3"}
    assert frame(rated, "scores", everyone=True).raters.max() == 5


def test_crowdkit_has_one_row_for_a_shared_photo(rated):
    table, votes = frame(rated, "crowdkit"), frame(rated, "votes")
    assert list(table) == ["task", "worker", "label"]
    assert len(table) == len(votes.drop_duplicates(["rater", "image"])) < len(votes)


def test_times_are_iso_8601_utc(rated):
    assert set(frame(rated, "pages").submitted) == {"2030-01-02T02:04:05Z"}


def test_description_states_methods_withdrawals_exclusions_and_simulation(rated):
    rated.simulated = True
    paragraph = describe(results_of(rated))
    for fact in ("“full” (seed 0)", "tulip-001.jpg in tulip", "1 excluded rater", "4 simulated"):
        assert fact in paragraph
    assert b"Simulated raters" in data(rated, "chart")
    assert b"Simulated raters" in data(rated, "latex")


def test_zip_has_every_format_and_a_meaning_for_every_column(rated):
    archive = zipfile.ZipFile(BytesIO(data(rated, "all")))
    columns = pd.read_csv(archive.open("columns.csv")).groupby("table").column.agg(list)
    book = pd.read_excel(archive.open("workbook.xlsx"), sheet_name=None)
    for name in ("votes", "scores", "comparisons"):
        table = pd.read_csv(archive.open(f"{name}.csv"))
        assert list(table) == columns[name]
        for other in (book[name], pd.DataFrame(json.load(archive.open(f"{name}.json")))):
            filled = (one.astype(object).fillna("").infer_objects() for one in (table, other))
            pd.testing.assert_frame_equal(*filled, check_dtype=False)
    assert archive.read("chart.pdf").startswith(b"%PDF")
    assert Image.open(archive.open("chart.png")).width >= 1000
    assert {"chart.svg", "latex.tex", "description.txt", "crowdkit.csv"} < set(archive.namelist())


def test_a_study_without_votes_exports_empty_tables(rated):
    rated.assignments.all().delete()
    archive = zipfile.ZipFile(BytesIO(data(rated, "all")))
    assert json.loads(archive.read("scores.json")) == []
    sheet = pd.read_excel(archive.open("workbook.xlsx"), "votes")
    assert (len(sheet), sheet.columns[0]) == (0, "rater")
    assert b"no votes" in archive.read("description.txt")


def test_a_table_too_long_for_a_sheet_continues_on_the_next(clear_lead, monkeypatch):
    monkeypatch.setattr(formats, "SHEET_ROWS", 120)
    sheets = pd.read_excel(BytesIO(data(clear_lead, "votes", "xlsx")), sheet_name=None)
    assert {name: len(rows) for name, rows in sheets.items()} == {"votes": 120, "votes 2": 120}


def test_a_description_too_long_for_a_cell_continues_in_the_next(rated):
    rated.instructions = "Tick it. " * 4000
    cells = pd.read_excel(BytesIO(data(rated, "workbook")), "description").description
    assert " ".join(cells) == describe(results_of(rated))
    assert len(cells) == 2


def test_what_users_typed_stays_text(imported):
    study = imported((name, name, name, name, 1) for name in AWKWARD)
    assert data(study, "votes").splitlines()[1].startswith(b"'=1+1,'=1+1,'=1+1,'=1+1,1")
    cell = openpyxl.load_workbook(BytesIO(data(study, "workbook")))["votes"]["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    labels = set(ElementTree.fromstring(data(study, "chart")).itertext())
    assert {"$x_1$ & 50% {a}", "_hidden", "<b> </b>"} < labels
    assert rb"\$x\_1\$ \& 50\% \{a\}" in data(study, "latex")
    again = import_votes("again", BytesIO(data(study, "votes")))
    assert [arm.label for arm in again.arms.all()] == AWKWARD


@given(st.text(alphabet="\\{}$&#^_~%a[ -\n"))
def test_no_character_that_latex_acts_on_is_left_bare(text):
    escaped = latex.escape(text)
    for safe in sorted(latex.ESCAPES.values(), key=len, reverse=True):
        escaped = escaped.replace(safe, "a")
    assert set(escaped) <= set("a -")


def test_command_writes_csv_by_default_and_follows_a_files_extension(clear_lead, tmp_path):
    out = StringIO()
    call_command("study", "export", "study", "scores", stdout=out)
    call_command("study", "export", "study", "scores", "-o", str(tmp_path / "s.json"))
    assert out.getvalue().startswith("category,method,images,raters,rate,low,high,score")
    assert json.loads((tmp_path / "s.json").read_text())[1]["rate"] == pytest.approx(5 / 6)


@pytest.mark.parametrize(
    ("name", "format", "advice"), [("vote", None, "votes"), ("chart", "csv", "svg or pdf")]
)
def test_an_unknown_export_names_the_choices(clear_lead, name, format, advice):
    with pytest.raises(UserError, match=advice):
        data(clear_lead, name, format)
