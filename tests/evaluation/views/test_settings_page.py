"""The settings page and the question before opening, as a browser sends them."""

import re
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from evaluation.models import Item, Study
from evaluation.studies import lifecycle
from evaluation.studies.examples import add_example, set_known_answer
from evaluation.studies.options import create_from_options, values
from evaluation.studies.settings import configure_study
from evaluation.studies.withdraw import withdraw
from tests.support import drawn

PHOTO = drawn("toadstool", 1)[0][1]


@pytest.fixture
def draft(categories):
    return create_from_options("Pilot", practice=True)


def stored(*names):
    return Study.objects.values_list(*names, flat=len(names) == 1).get(name="Pilot")


def changes_logged(study):
    return [event.text for event in study.events.filter(text__startswith="Changed")]


def example(data=PHOTO, caption="Just so"):
    return {"example-photo": SimpleUploadedFile("a.jpg", data), "example-caption": caption}


class Tab:
    """The settings page, which sends what it was last drawn with."""

    def __init__(self, client, study):
        self.client, self.path = client, f"/studies/{study.pk}/settings/"
        self.response = client.get(self.path)

    def press(self, button="save", value="", **typed):
        fields = values(self.response.context["edit"].form) | typed
        form = {
            name: one.replace("\r\n", "\n").replace("\n", "\r\n") if isinstance(one, str) else one
            for name, one in fields.items()
            if one is not None and one is not False
        }
        form["shown"] = re.search(r'name="shown" value="(.*?)"', self.response.text)[1]
        self.response = self.client.post(self.path, form | {button: value}, follow=True)
        return unescape(self.response.text)


def test_every_button_saves_what_was_typed(admin_client, draft):
    def press(text, *button, **more):
        page = Tab(admin_client, draft).press(*button, consent=text, **more)
        assert stored("consent") == text
        return page

    assert "Yes: Just so" in press("One", "add", **example(), **{"example-good": "on"})
    assert "Just so" not in press("Two", "remove", draft.examples.get().pk)
    assert "<p>Three</p>" in press("Three", "onward", "preview")
    assert "Open this study?" in press("Four", "onward", "opening", **example())
    assert (stored("status"), draft.examples.count()) == ("draft", 1)
    lifecycle.open_study(draft)
    Tab(admin_client, draft).press("change", "pause", completion_code="NEW")
    assert stored("status", "completion_code", "practice") == ("paused", "NEW", True)


def test_a_refused_form_keeps_everything_and_its_button_does_nothing(admin_client, draft):
    create_from_options("Taken")
    tab = Tab(admin_client, draft)
    page = tab.press(
        "onward", "opening", name="Taken", consent="Mine", rules=["speeder"], **example()
    )
    assert "has that name already" in page
    assert (stored("consent"), draft.examples.count()) == (draft.consent, 1)
    tab.press(name="Pilot")
    assert stored("consent", "rules") == ("Mine", ["speeder"])


def test_a_refusal_by_the_operation_keeps_what_was_typed(admin_client, draft):
    Study.objects.update(consent="", status="open")
    page = admin_client.post(f"/studies/{draft.pk}/settings/", {"completion_code": "NEW"}).text
    assert "Raters need a consent text" in page
    assert 'value="NEW"' in page


@pytest.mark.parametrize(
    ("data", "caption", "cause"),
    [(b"text", "Just so", "cannot be an example"), (PHOTO, "", "unless you choose again")],
    ids=["broken", "unexplained"],
)
def test_a_refused_example_loses_no_text(admin_client, draft, data, caption, cause):
    tab = Tab(admin_client, draft)
    assert cause in tab.press("add", consent="Mine", **example(data, caption))
    assert tab.response.context["example_form"]["caption"].value() == caption
    assert (stored("consent"), draft.examples.count()) == ("Mine", 0)


def test_two_tabs_keep_each_others_changes(admin_client, draft):
    one, other = Tab(admin_client, draft), Tab(admin_client, draft)
    one.press(consent="Mine", practice=False, rules=["speeder"])
    other.press(quota=7)
    assert stored("consent", "practice", "rules", "quota") == ("Mine", False, ["speeder"], 7)
    assert changes_logged(draft)[1:] == ["Changed settings: raters per page."]


def test_a_text_from_another_tab_is_shown_before_it_is_replaced(admin_client, draft):
    one, other = Tab(admin_client, draft), Tab(admin_client, draft)
    one.press(consent="First")
    assert "since this page was loaded: “First”" in other.press(consent="Second")
    assert stored("consent") == "First"
    other.press()
    assert stored("consent") == "Second"


def test_a_form_from_before_the_opening_names_what_came_too_late(admin_client, draft):
    tabs = [Tab(admin_client, draft) for _ in range(3)]
    lifecycle.open_study(draft)
    page = tabs[0].press(consent="Mine\nalone", practice=False)
    assert "too late to change “Consent” and “Start with a practice page”" in page
    assert "Mine\nalone</textarea>" in page
    assert "Settings saved" not in page
    page = tabs[1].press(quota=7, completion_code="NEW")
    assert "Settings saved: completion code." in page
    assert "too late to change “Raters per page”" in page
    assert "You had typed: “Just so”" in tabs[2].press("add", **example())
    assert stored("consent", "practice", "quota") == (draft.consent, True, 20)
    assert changes_logged(draft) == ["Changed settings: completion code."]


def test_untouched_texts_are_not_logged(admin_client, draft):
    longest = "a\r\n" * 9_999 + "a"
    Study.objects.update(consent=longest, rules=["speeder", "all-or-nothing"])
    assert "You changed no setting." in Tab(admin_client, draft).press()
    assert (changes_logged(draft), stored("consent")) == ([], longest)


def ask(client, study):
    page = client.get(f"/studies/{study.pk}/open/").text
    return page, re.search(r'name="fingerprint" value="(\w+)"', page)[1]


def confirm(client, study, fingerprint):
    return client.post(f"/studies/{study.pk}/open/", {"fingerprint": fingerprint}, follow=True).text


def test_opening_shows_what_it_will_fix(admin_client, draft):
    page, _ = ask(admin_client, draft)
    assert (page.count("Still the default text"), "No: Too small." in page) == (2, True)
    configure_study(draft, {"consent": "<Mine>", "rules": ["speeder"], "pages_per_rater": 2})
    withdraw(Item.objects.first(), True)
    page, _ = ask(admin_client, draft)
    for part in ("<p>&lt;Mine&gt;</p>", "<dd>Speeder<", "<dd>2<", "<dd>17; 1 withdrawn"):
        assert part in page
    assert page.count("Still the default text") == 1


def test_pages_say_what_own_instructions_leave_without_pictures(admin_client, draft):
    page = Tab(admin_client, draft).press(instructions="Tick the red ones.")
    for text in (page, ask(admin_client, draft)[0]):
        assert "Raters will see no examples." in text
        assert "has no pictures, so it" in text


@pytest.mark.parametrize(
    "change",
    [
        lambda study: configure_study(study, {"consent": "Other"}),
        lambda study: add_example(study, PHOTO, True, "Just so", False),
        lambda study: withdraw(Item.objects.first(), True),
        lambda study: set_known_answer(Item.objects.first(), "good"),
    ],
    ids=["setting", "example", "withdrawal", "known answer"],
)
def test_a_draft_that_changed_meanwhile_is_asked_about_again(admin_client, draft, change):
    _, seen = ask(admin_client, draft)
    change(draft)
    assert "The draft has changed" in confirm(admin_client, draft, seen)
    assert stored("status") == "draft"
    confirm(admin_client, draft, ask(admin_client, draft)[1])
    assert stored("status") == "open"


def test_confirming_again_does_not_reopen(admin_client, draft):
    _, seen = ask(admin_client, draft)
    confirm(admin_client, draft, seen)
    lifecycle.close_study(draft)
    assert "has been opened already" in confirm(admin_client, draft, seen)
    assert stored("status") == "closed"


@pytest.fixture
def page(page, live_server, admin_client, draft):
    cookies = admin_client.cookies.values()
    page.context.add_cookies(
        [{"name": one.key, "value": one.value, "url": live_server.url} for one in cookies]
    )
    add_example(draft, PHOTO, True, "Just so", False)
    page.goto(f"{live_server.url}/studies/{draft.pk}/settings/")
    return page


def test_enter_saves_and_only_unsaved_text_holds_up_a_link(page, draft):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.get_by_label("Consent").fill("Mine")
    page.get_by_role("link", name="Overview").click(no_wait_after=True)
    page.get_by_label("Completion code").press("Enter")
    expect(page.get_by_text("Settings saved: consent.")).to_be_visible()
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_text("Nobody can join a draft.")).to_be_visible()
    assert (asked, stored("consent"), draft.examples.count()) == (["beforeunload"], "Mine", 1)


def test_going_back_from_the_question_lets_a_change_be_undone(page):
    page.get_by_label("Speeder").check()
    page.get_by_role("button", name="Open the study").click()
    expect(page.get_by_role("heading", name="Open this study?")).to_be_visible()
    page.go_back()
    page.get_by_label("Speeder").uncheck()
    page.get_by_role("button", name="Save settings").click()
    expect(page.get_by_text("Settings saved: exclude raters automatically.")).to_be_visible()
    assert stored("rules") == []
