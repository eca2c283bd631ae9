"""What labellers get that raters of methods do not: suggestions, bulk ticks and going back."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from evaluation.crowd import assignments, quality, recruiting
from evaluation.kinds.cleanup import pages
from evaluation.models import Flag, Item
from evaluation.models.raters import ADMIN
from evaluation.studies import lifecycle, progress
from tests.evaluation.kinds.support import download, launch, newcomer, rows
from tests.evaluation.support import Visitor, start
from tests.support import make_category, make_run

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 8)
    category = make_category("tulip", 24)
    return make_run(category, "mine", category.pool())


def suggest(page, items):
    page.task.suggested = list(items)
    page.task.save()


def ticked(visitor):
    return [int(at) for at in re.findall(r'name="photo" value="(\d+)" checked', visitor.html)]


def accepted(study):
    return {row["image"] for row in rows(download(study, "labels")) if row["label"] == "1"}


def test_suggestions_arrive_ticked_and_nothing_else_marks_them(run):
    page = assignments.resume(newcomer(launch("cleanup", run=run.pk)))
    plain = Visitor(page.get_absolute_url())
    suggest(page, page.order[1:3])
    visitor = Visitor(page.get_absolute_url())
    assert ticked(visitor) == [2, 3]
    assert "untick its mistakes" in visitor.html
    tiles = [re.findall("<li><label>.*</li>", one.html) for one in (plain, visitor)]
    assert tiles[0] == [tile.replace(" checked", "") for tile in tiles[1]]
    assert ticked(visitor.submit(photo=[3, 5], none="on")) == [3, 5]  # refused, and kept


def test_sending_suggestions_untouched_is_flagged_only_where_others_contradict_them(run):
    study = launch("cleanup", run=run.pk, least_seconds=0)
    wrong = {"sound": lambda page: [], "unsound": lambda page: page.order[:3]}
    raters = {}
    for name in ("sound", "sound too", "also sound", "unsound"):
        page = assignments.resume(raters.setdefault(name, newcomer(study)))
        while page:
            mistakes = wrong.get(name, wrong["sound"])(page)
            ticks = [(item % 2) ^ (item in mistakes) for item in page.order]
            suggest(page, (item for item, tick in zip(page.order, ticks, strict=True) if tick))
            page = assignments.submit(page, ticks)
        study.labels.update(settled=False)
    assert progress.flags(study) == {raters["unsound"].pk: [Flag.UNIFORM]}


def test_no_rule_excludes_an_admin(run):
    study = launch("cleanup", run=run.pk, rules=[Flag.SPEEDER, Flag.INACCURATE])
    raters = [recruiting.enrol(study, way, "") for way in (ADMIN, "open")]
    for rater in raters:
        page = assignments.resume(rater)
        while page:
            page = assignments.submit(page, [1] * len(page.order))
    lifecycle.close_study(study)
    assert list(study.raters.filter(excluded=True)) == raters[1:]
    assert quality.conduct(study)[raters[0].pk].flags(raters[0]) == []


def test_a_volunteer_corrects_their_latest_page_only(run):
    visitor = start(study := launch("cleanup", run=run.pk)).submit(photo=[1, 2])
    back = visitor.link("Back a page")
    assert ticked(visitor.open(back)) == [1, 2]
    visitor.submit(photo=[3], unseen=[1])
    first = study.answers().get()
    assert (first.answer, visitor.path[-3:]) == ([1, 0, 1, 0, 0, 0, 0, 0], "/2/")
    assert accepted(study) == {Item.objects.get(pk=first.order[at]).name for at in (0, 2)}
    visitor.open(first.get_absolute_url(), {"photo": 8})  # the browser's Back, and Next again
    assert "Correct it" in visitor.html
    stale = Visitor(back)
    visitor.submit().submit(photo=[1])
    assert "can no longer be changed" in stale.submit(photo=[8]).html
    assert study.answers().get(number=1).answer == first.answer


def test_a_closed_study_takes_no_correction(run):
    visitor = start(study := launch("cleanup", run=run.pk)).submit(photo=[1])
    visitor.open(visitor.link("Back a page"))
    lifecycle.close_study(study)
    assert "can no longer be changed" in visitor.submit(photo=[8]).html
    assert study.answers().get().answer[0] == 1


@pytest.mark.parametrize(
    ("kind", "query"), [("cleanup", "?participantId=p1&assignmentId=a1"), ("rating", "")]
)
def test_the_first_answer_stands_for_paid_raters_and_for_judges_of_methods(run, kind, query):
    study = launch(kind, **({"run": run.pk} if kind == "cleanup" else {}))
    visitor = start(study, query)
    first = visitor.path
    assert ("Select all" in visitor.html) == (kind == "cleanup")
    assert "Back a page" not in visitor.submit(photo=[1]).html
    assert "is saved" in visitor.open(f"{first}?correct").heading
    visitor.open(first, {"photo": 2, "correct": "on"})
    assert study.answers().get().answer[:2] == [1, 0]


def test_bulk_ticks_ranges_undo_and_going_back_in_a_browser(page, live_server, run):
    def after(keys=""):
        for key in keys.split():
            page.keyboard.press(key)
        return "".join(page.locator("[name=photo]:checked").evaluate_all(values))

    def click(position, *modifiers):
        page.get_by_alt_text(f"Photo {position}").click(modifiers=modifiers)
        return after()

    def arrive(number):
        expect(page.locator(".count")).to_have_text(f"Page {number}")
        page.wait_for_load_state()

    values = "all => all.map((one) => one.value)"
    first = assignments.resume(newcomer(study := launch("cleanup", run=run.pk)))
    suggest(first, first.order[7:])
    page.goto(live_server.url + first.get_absolute_url())
    assert [after("i"), after("a"), after("z"), after("Control+z z")] == [
        *("1234567", "12345678", "1234567", "8")
    ]
    assert [after("c"), after("z")] == ["", "8"]
    assert [click(2), click(5, "Shift"), click(3, "Shift")] == ["28", "23458", "238"]
    page.get_by_role("button", name="Select all").click()
    assert click(6) == "1234578"
    page.locator("[name=photo]").nth(3).click(modifiers=["Shift"])
    assert after() == "12378"
    assert after("n ArrowRight Shift+ArrowRight Shift+ArrowRight Shift+ArrowLeft") == "56"
    found = Axe().run(page).response["violations"]
    assert [one["id"] for one in found if one["impact"] in ("serious", "critical")] == []
    page.keyboard.press("Control+Enter")
    arrive(2)
    assert after("ArrowRight Space") == "1"
    page.keyboard.press("b")
    arrive(1)
    assert (after(), after("ArrowRight Space")) == ("56", "156")
    page.get_by_role("button", name="Save").click()
    arrive(2)
    assert after() == "1"
    assert study.answers().get().answer == [1, 0, 0, 0, 1, 1, 0, 0]
