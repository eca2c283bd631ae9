"""Choosing a study's language, and rewording its texts."""

import re
from html import unescape

import pytest

from evaluation.crowd.prolific import drafts
from evaluation.kinds import kind_of
from evaluation.kinds.comparison.questions import PLAIN_LABELS, Question
from evaluation.languages import say
from evaluation.languages.words import words_in, words_of
from evaluation.models import Assignment, Exit
from evaluation.studies import lifecycle
from evaluation.studies.options import create_from_options
from evaluation.studies.settings import configure_study
from pipeline.errors import UserError
from pipeline.models import Category
from tests.evaluation.crowd.prolific.support import OFFER
from tests.evaluation.kinds.comparison.support import compare, material
from tests.evaluation.support import Visitor, launch, link_of, results_of, start

pytestmark = pytest.mark.usefixtures("db")


@pytest.fixture
def draft(categories):
    return create_from_options("Pilot")


def opened(study):
    lifecycle.open_study(study)
    return Visitor(link_of(study))


def description(study):
    return kind_of(study).circumstances(results_of(study))


def test_a_language_is_found_however_it_is_typed(draft):
    typed = {"JA": "ja", "ja-JP": "ja", "pt_BR": "pt", "zh": "zh-hans", "zh-CN": "zh-hans"}
    for name, code in (typed | {" japanese": "ja", "Deutsch": "de", "en-GB": "en"}).items():
        configure_study(draft, {"language": name})
        assert draft.language == code
    assert create_from_options("Second", language="Chinese").language == "zh-hans"
    for name in ("nl", "zh-TW", "../de"):
        with pytest.raises(UserError, match=r"no language .* choose from en \(English\), ar "):
            create_from_options("Third", language=name)


def test_changing_the_language_switches_defaults_but_not_an_admins_own(draft):
    configure_study(
        draft, {"language": "ar", "consent": "Ours, approved.", "wording": {"start": "Go"}}
    )
    configure_study(draft, {"language": "ja"})
    visitor = opened(draft)
    assert "<p>Ours, approved.</p>" in visitor.html
    assert words_in("ja").say("rating_instructions", category="x")[-8:] in visitor.submit().html
    assert ">Go</button>" in visitor.html
    assert "drawings/large" in visitor.html
    assert "in Japanese" in description(draft)
    assert "model-translated" in description(draft)
    with pytest.raises(UserError, match="too late to change “Language”"):
        configure_study(draft, {"language": "de"})


def test_an_admin_who_changes_the_language_is_told_what_stays_behind(draft, admin_client):
    wording = {"finished": "{count} تم", "start": "ابدأ"}
    configure_study(draft, {"language": "ar", "consent": "نصنا", "wording": wording})
    page = admin_client.post(f"/studies/{draft.pk}/settings/", {"language": "ru"}, follow=True)
    assert "Not translated with the rest: your consent and 2 reworded texts." in page.text
    assert "reworded 2 texts" in description(draft)


def test_a_check_is_read_in_japanese_and_stored_in_english(categories):
    visitor = start(launch(language="ja", instruction_checks=True))
    offered = re.findall(r'name="reply" value="(\w+)" required> (.*?)<', visitor.html)
    legend = re.search("<legend>(.*?)</legend>", visitor.html)[1]
    (reply,) = [value for value, label in offered if label in legend]
    assert not re.search("[A-Za-z]", legend)
    visitor.submit(photo=1, reply=reply)
    assert Assignment.objects.values_list("asked", "attentive").get(number=1) == (reply, True)


def test_studies_side_by_side_keep_their_words_and_staff_pages_stay_english(
    categories, admin_client
):
    german, reworded = (
        launch("A", language="de"),
        launch("B", wording={"photo_number": "No. {number}"}),
    )
    assert words_of(german).say("enlarge_photo", number=1) in unescape(start(german).html)
    assert 'alt="No. 1"' in start(reworded).html
    assert 'alt="Photo 1"' in start(launch("C")).html
    admin_client.get(f"/studies/{german.pk}/preview/1/")
    assert say("next") == "Next"
    assert '<html lang="en"' in admin_client.get(german.get_absolute_url()).text


def test_ready_questions_and_scales_are_translated_and_an_admins_own_are_not():
    words = words_in("ja")
    own = Question("own", "Is it sharp?", labels=("Bad", "Good"))
    assert own.worded(words) == own
    ends = Question("own", "?", labels=(PLAIN_LABELS[0], "", PLAIN_LABELS[-1])).worded(words)
    assert ends.labels == (words.say("level_1"), "", words.say("level_5"))
    wording = {"quality_1": "Awful", "description:p0": "凧の絵"}
    study = compare("scales", material(prompts=1), settings={"language": "ja", "wording": wording})
    html = start(study).html
    assert words.say("scale_preference") in html
    assert "凧の絵" in html
    assert study.options["questions"][0]["text"] == "How good is this image, overall?"
    assert "1 Awful, 2 Poor" in description(study)


def test_categories_are_named_as_an_admin_says_or_as_the_sample_is_translated(categories):
    Category.objects.filter(name="tulip").update(is_sample=True)
    study = launch(categories=categories, language="ja", wording={"category:sailboat": "ヨット"})
    visitor, headings = start(study), set()
    for _ in categories:
        headings.add(visitor.heading)
        visitor.submit(photo=1)
    assert headings == {"balloon", "ヨット", words_in("ja").say("sample_tulip")}


def test_text_that_runs_the_other_way_is_kept_apart(categories):
    html = start(launch(language="ar", instructions="Is it a {category}?")).html
    assert '<html lang="ar" dir="rtl">' in html
    assert re.search('<div dir="ltr"><p>Is it a \u2068\\w+\u2069\\?</p>', html)
    assert words_in("en").say("practice_of", category="قط") == "Practice: \u2068قط\u2069"


def test_prolific_gets_its_reasons_in_the_studys_language(categories):
    study = launch(language="fr")
    (code,) = drafts.draft_fields(study, OFFER, 1, {Exit.DECLINED: "A"})["completion_codes"]
    assert code["actions"][0]["return_reason"] == words_of(study).say("reason_declined")


def test_a_rewording_stays_text(draft):
    markup = "</script><b>%(x)s & more"
    configure_study(
        draft, {"wording": dict.fromkeys(["agree", "offline", "none_of_these"], markup)}
    )
    visitor = opened(draft)
    assert markup in unescape(visitor.html)
    assert "<b>" not in visitor.html + visitor.start().html


def test_a_buttons_new_name_reaches_the_texts_that_mention_it_and_plurals_have_forms(draft):
    changes = {"none_of_these": "Nothing", "finished.one": "Just one.", "ticked": "{count} ✓"}
    configure_study(draft, {"wording": changes})
    words = words_of(draft)
    assert words.say("tick_something") == "Tick at least one photo, or “Nothing”."
    assert words.say("finished", count=1) == "Just one."
    assert words.say("finished", count=2) == "You have finished, and your 2 pages are saved."
    assert {words.say("ticked", count=count) for count in (1, 2)} == {"1 ✓", "2 ✓"}


@pytest.mark.parametrize(
    ("changes", "refusal"),
    [
        ({"page_of": "Page {number}"}, "Keep {total} in it"),
        (
            {"page_number": "{number.real}"},
            "Nothing fills in “{number.real}”; this text takes {number}",
        ),
        ({"finished.other": "Done."}, "Keep {count}"),
        ({"nxet": "Go"}, "closest are next"),
        ({"zoom_in": "Closer"}, "shows no text called “zoom_in”"),
        ({"category:tulips": "x"}, "closest are category:tulip"),
        ({"check_apple": "river"}, "make all four differ"),
        ({"next": "x" * 5001}, "at most 5,000"),
        ({"next": "a\0"}, "cannot be stored"),
        ({"next": 3}, "Give texts by their names"),
    ],
)
def test_an_unsound_rewording_is_refused(draft, changes, refusal):
    with pytest.raises(UserError, match=re.escape(refusal)):
        configure_study(draft, {"wording": changes})
    with pytest.raises(UserError, match=re.escape(refusal)):
        create_from_options("Second", wording=changes)
    assert draft.wording == {}


def test_an_open_study_can_reword_a_button_but_not_its_task(study):
    assert configure_study(study, {"wording": {"next": "Send"}}, "ann") == ["wording"]
    assert study.events.values_list("text", "author").last() == ("Reworded next to “Send”.", "ann")
    assert "reworded 1 text" in description(study)
    for key in ("consent", "check_apple", "category:tulip"):
        with pytest.raises(UserError, match=f"too late to reword {key}"):
            configure_study(study, {"wording": {key: "Other"}})
    configure_study(study, {"wording": {"next": ""}})
    assert study.wording == {}


def test_the_page_finds_saves_and_keeps_what_it_refuses(draft, admin_client, researcher_client):
    address = f"/studies/{draft.pk}/settings/wording/"

    def fields(response):
        areas = re.findall(r'<textarea [^>]*name="(.*?)"[^>]*>(.*?)<', response.text, re.S)
        hidden = re.findall(r'name="(was .*?)" value="(.*?)"', response.text, re.S)
        return {name: unescape(text).replace("\n", "\r\n") for name, text in areas + hidden}

    stale = fields(admin_client.get(address))
    found = fields(admin_client.get(address, {"q": "FINISH pages"}))
    assert "finish" in found
    assert "next" not in found
    admin_client.post(address, found | {"finish": "Done"})
    refused = admin_client.post(address, stale | {"next": "Send", "page_of": "{n}"})
    assert refused.status_code == 400
    assert fields(refused)["next"] == "Send"
    admin_client.post(address, stale | {"next": "Send"})
    assert researcher_client.post(address, stale | {"next": "Mine"}).status_code == 403
    draft.refresh_from_db()
    assert draft.wording == {"finish": "Done", "next": "Send"}
    assert set(fields(admin_client.get(address, {"own": "on"}))) == {
        "finish",
        "next",
        "was finish",
        "was next",
    }
