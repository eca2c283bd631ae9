"""Tables and charts that go into a paper."""

import os
import re
import shutil
import subprocess
from io import BytesIO
from zipfile import ZipFile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

from evaluation.exports.catalog import export
from evaluation.results import drawing
from evaluation.results.figures import points, rounded
from tests.evaluation.kinds.ranking.test_studies import ranked, voted
from tests.evaluation.support import results_of

DOCUMENT = r"""\documentclass{article}\usepackage{booktabs}
\begin{document}Results.\input{tables}\end{document}"""
SHORT = "m{}".format
LONG = "stable_diffusion_xl_base_1.0 (guidance={}.5, steps=50, Scheduler=DPM++ 2M KARRAS)".format
WIDE = ("W" * 60 + "{}").format


def data(study, name, format=None, **options):
    return b"".join(export(results_of(study, **options), name, format))


def compiled(study, folder):
    """LaTeX's log, once it has set the tables on an ordinary page."""
    if not shutil.which("pdflatex"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("pdflatex is not on PATH")
    (folder / "tables.tex").write_bytes(data(study, "latex"))
    (folder / "paper.tex").write_text(DOCUMENT)
    command = ["pdflatex", "-draftmode", "-interaction=batchmode", "-halt-on-error", "paper"]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    log = (folder / "paper.log").read_text(errors="replace")
    assert done.returncode == 0, log[-2000:]
    return log


@pytest.mark.parametrize(
    ("methods", "categories", "name"),
    [(2, 1, SHORT), (4, 60, SHORT), (10, 17, LONG), (10, 3, WIDE), (2, 1000, SHORT)],
)
def test_latex_fits_an_ordinary_page(imported, tmp_path, methods, categories, name):
    study = imported(
        (rater, name(f"c{category}"), f"{method}-{image}", name(method), int(image <= method % 3))
        for rater in "ab"
        for category in range(categories)
        for method in range(methods)
        for image in range(3)
    )
    assert not re.findall("Overfull.*|Float too large.*", compiled(study, tmp_path))
    tables = (tmp_path / "tables.tex").read_text().split(r"\begin{table}")
    assert "Click rate over all categories" in tables[1]
    cells = sum(table.count(", ") for table in tables if "by category" in table)
    assert cells >= methods * categories or categories == 1


@pytest.mark.django_db
def test_a_rankings_latex_fits_too(tmp_path):
    names = [f"{number}: {LONG(number)}" for number in range(25)]
    for name in names:
        ranked(name[:40], 100, group=WIDE(0))
    study = voted(dict.fromkeys((name[:40] for name in names), 40))
    assert not re.findall("Overfull.*|Float too large.*", compiled(study, tmp_path))


@pytest.mark.parametrize(
    ("value", "shown"), [(0.565, "0.57"), (0.125, "0.13"), (-0.565, "−0.57"), (-0.001, "0.00")]
)
def test_halves_round_away_from_zero(value, shown):
    assert (rounded(value), points(0.5625)) == (shown, "56.3")


@given(st.sets(st.text("ab ", min_size=1, max_size=4), min_size=2, max_size=5), st.integers(0, 60))
def test_long_similar_names_stay_apart(middles, start):
    names = [f"{'x' * start}{middle}{'y' * 60}" for middle in middles]
    assert len(set(drawing.labels(names, 26, 1))) == len(names)


@pytest.mark.parametrize(
    "name", [LONG, "stable-diffusion-xl-base-finetuned-lr{}-checkpoint-final".format]
)
def test_a_label_shows_the_part_that_differs(name):
    shown = drawing.labels([name(7), name(9)], 26, 1)
    assert ("7" in shown[0], "9" in shown[1]) == (True, True)


@pytest.mark.parametrize("name", ["overall-chart", "chart", "differences-chart"])
def test_the_stamp_covers_no_data(clear_lead, monkeypatch, name):
    def check(figure, *arguments, **options):
        figure.draw_without_rendering()
        (stamp,) = (text for text in figure.texts if "Simulated raters" in text.get_text())
        others = [*(axes.get_tightbbox() for axes in figure.axes), *map(extent, figure.legends)]
        covered.extend(box.overlaps(extent(stamp)) for box in others)

    def extent(artist):
        return artist.get_window_extent()

    covered, clear_lead.simulated = [], True
    monkeypatch.setattr(Figure, "savefig", check)
    data(clear_lead, name)
    assert set(covered) == {False}


def test_every_download_that_counts_everyone_says_so_inside(clear_lead):
    for everyone in (False, True):
        archive = ZipFile(BytesIO(data(clear_lead, "all", everyone=everyone)))
        texts = [
            name
            for name in archive.namelist()
            if name.endswith((".csv", ".json", ".svg", ".tex", ".txt"))
        ]
        marked = {
            name
            for name in texts
            if re.search(rb'counts everyone|,counted|"counted"', archive.read(name))
        }
        assert marked == ({*texts} - {"positions.json"} if everyone else set())
    sheet = openpyxl.load_workbook(
        BytesIO(data(clear_lead, "scores", "xlsx", everyone=True))
    ).active
    assert [cell.value for cell in list(sheet.columns)[-1][:2]] == ["counted", "everyone"]
