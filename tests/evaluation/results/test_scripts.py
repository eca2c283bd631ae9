"""Names in scripts other than Latin, in charts and in LaTeX."""

import os
import re
import shutil
import subprocess
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from evaluation.results import drawing, lettering
from tests.evaluation.results.test_paper import data

CATEGORIES = ["قطة سوداء", "بلی کے بچے", "向日葵", "富士山と桜", "고양이", "बिल्ली", "Подсолнух"]
METHODS = ["طريقتي", "الأساس", "विधि श्रेष्ठ"]


def require(is_there, what):
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


@pytest.fixture
def study(imported):
    files = " ".join(font_manager.findSystemFonts())
    require("NotoSansCJK" in files and "NotoSansDevanagari" in files, "Noto")
    return imported(
        (rater, category, f"{method}-{image}", method, int(image <= place))
        for rater in "ab"
        for category in CATEGORIES
        for place, method in enumerate(METHODS)
        for image in range(3)
    )


@pytest.mark.parametrize("name", ["chart", "overall-chart", "differences-chart"])
def test_every_letter_has_a_glyph(study, name, monkeypatch):
    def check(figure, *arguments, **options):
        with warnings.catch_warnings(action="error"):  # as Matplotlib gives for a missing glyph
            figure.draw_without_rendering()
        shown.extend(text.get_text() for text in figure.findobj(Text))

    shown = []
    monkeypatch.setattr(Figure, "savefig", check)
    data(study, name, "png")
    assert METHODS[2] in " ".join(shown)
    assert "install" not in " ".join(shown)


def test_a_chart_names_the_missing_fonts_until_they_are_installed(study, monkeypatch):
    manager, installed = font_manager.fontManager, font_manager.findSystemFonts()
    bundled = [entry for entry in manager.ttflist if "mpl-data" in entry.fname]
    monkeypatch.setattr(manager, "ttflist", bundled)
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    words = " ".join(re.findall(">([^<]*)</text>", data(study, "chart", "svg").decode()))
    assert "install Noto Sans Arabic, Noto Sans CJK and Noto Sans Devanagari" in words

    wanted = [path for path in installed if re.search("NotoSans(CJK|Arabic|Devanagari)-Reg", path)]
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: wanted)
    chart = data(study, "chart", "svg").decode()
    assert "install" not in chart
    assert "Noto Sans CJK JP" in chart


def test_only_fonts_that_are_truetype_are_embedded_as_such(study):
    assert b"/Type3" not in data(study, "overall-chart", "pdf")
    assert b"/CIDFontType2" not in data(study, "chart", "pdf")  # Noto Sans CJK is not TrueType


def test_a_difference_between_arabic_names_keeps_its_order():
    def ink(text):
        figure = Figure((3, 0.4))
        figure.text(0, 0.3, text)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())[:, :40]

    first, second = drawing.labels(["طريقتي الجديدة", "الأساس القديم"])
    assert (ink(f"{first} − {second}") == ink(first)).all()


@given(
    st.lists(st.sampled_from(["क्षि", "ल्ली", "é", "桜", "a", " ", "-"]), max_size=30),
    st.integers(4, 20),
)
def test_wrapping_keeps_every_letter_whole_and_every_line_short(letters, room):
    lines = lettering.wrap("".join(letters), room)
    assert all(lettering.columns(line) <= room for line in lines)
    kept = [letter for line in lines for letter in lettering.letters(line) if letter != " "]
    assert kept == [letter for letter in letters if letter != " "]


def test_latex_sets_every_letter_with_the_preamble_that_it_gives_and_stops_without(study, tmp_path):
    def compile_with(preamble):
        paper = rf"\documentclass{{article}}\usepackage{{booktabs}}{preamble}"
        (tmp_path / "paper.tex").write_text(rf"{paper}\begin{{document}}{tables}\end{{document}}")
        command = ["lualatex", "-interaction=batchmode", "-halt-on-error", "paper"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        return done.returncode, (tmp_path / "paper.log").read_text(errors="replace")

    require(shutil.which("lualatex") and subprocess.getoutput("kpsewhich luaotfload.sty"), "LuaTeX")
    tables = data(study, "latex").decode()
    status, log = compile_with("".join(re.findall("^%   (.*)", tables, re.MULTILINE)))
    assert (status, re.findall("Missing character.*|Overfull.*", log)) == (0, [])
    status, log = compile_with("")
    assert (status, "Missing character" in log) == (1, True)
