"""The manual names everything that users can reach, and nothing that they cannot."""

import re
from pathlib import Path

import pytest
from django.core.management import get_commands

from iconic_site.cli import help_text
from pipeline.exports import named_export
from pipeline.methods import METHODS
from pipeline.runs import launch_runs
from tests.support import make_category, work_off

ROOT = Path(__file__).parents[2]
PACKAGES = ("iconic_site", "evaluation", "pipeline")
REFERENCE = (ROOT / "docs/reference.md").read_text()
PAGES = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]


def test_help_and_reference_list_exactly_our_commands():
    commands = {name for name, app in get_commands().items() if app in PACKAGES}
    assert set(re.findall(r"^  (\S+)", help_text(), re.MULTILINE)) == commands
    assert set(re.findall(r"^\| `iconic ([\w-]+)", REFERENCE, re.MULTILINE)) == commands


def test_every_setting_is_documented():
    source = "".join(p.read_text() for name in PACKAGES for p in (ROOT / name).rglob("*.py"))
    settings = set(re.findall(r"\bICONIC_[A-Z0-9_]+", source))
    assert settings
    assert [name for name in settings if f"`{name}`" not in REFERENCE] == []


@pytest.mark.django_db
@pytest.mark.parametrize("table", ["photos", "picks", "shortlist", "ranking"])
def test_every_exported_column_is_documented(table):
    columns = named_export(table).table().columns
    assert [name for name in columns if f"`{name}`" not in REFERENCE] == []


@pytest.mark.parametrize("method", METHODS)
def test_every_parameter_is_documented(method):
    manual = "".join(page.read_text() for page in ROOT.glob("docs/methods/*.md"))
    fields = METHODS[method].parameters.base_fields
    assert [name for name in fields if f"`{name}`" not in manual] == []


def test_links_between_pages_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}

    def broken(page, target, anchor):
        path = page.parent / target if target else page
        return not path.exists() or (anchor and anchor not in anchors(path))

    link = re.compile(r"\]\((?!http)([^)#]*)#?([^)]*)\)")
    links = [(page, *found) for page in PAGES for found in link.findall(page.read_text())]
    assert links
    assert [link for link in links if broken(*link)] == []


@pytest.mark.django_db
def test_the_example_method_works(monkeypatch):
    example = {}
    exec(
        re.search(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)[1],
        example,
    )
    monkeypatch.setitem(METHODS, "bright", example["METHOD"])
    (run,) = launch_runs([make_category("tulip", 12)], [example["METHOD"]])
    work_off(run)
    assert run.picks().count() == 10
