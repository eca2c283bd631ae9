"""No rater meets English in a study of another language: not on a page, nor from a script."""

import re
from pathlib import Path

import pytest
from django.conf import settings
from playwright.sync_api import expect

from evaluation.crowd import assignments
from evaluation.kinds import KINDS
from evaluation.kinds.comparison.questions import PAIRS
from evaluation.languages.texts import TEXTS, common
from evaluation.models import Rater
from evaluation.studies import lifecycle, wording
from evaluation.studies.options import create_from_options
from tests.evaluation.kinds.cleanup.pool.support import make_pool
from tests.evaluation.kinds.comparison.support import compare, material
from tests.evaluation.kinds.support import newcomer
from tests.evaluation.languages.pseudo import Reading
from tests.evaluation.support import Visitor, link_of, run_two_methods
from tests.support import work_off

pytestmark = pytest.mark.usefixtures("made_up", "db")
SETTINGS = {"language": "ru", "instruction_checks": True, "pages_per_rater": 2, "quota": 1}
VARIETIES = {
    **{name: (name, {}) for name in KINDS},
    "sky": ("boxes", {"subject": "sky"}),
    "pool": ("cleanup", {"take": "pool"}),
}
ROOT = settings.PACKAGE.parent


def study_of(variety, **more):
    kind, options = VARIETIES[variety]
    chosen = SETTINGS | ({"practice": True} if KINDS[kind].offers_practice else {}) | more
    if KINDS[kind].files_form:
        images = material(prompts=2, references=True)
        for prompt in images.prompts:
            prompt.text = "凧"
        asked = [question.name for question in PAIRS]
        return compare(kind, images, asked, settings=chosen | {"check_pages": True})
    if variety == "pool":
        make_pool(12, "赤")
    else:
        for category, name in zip(run_two_methods(), "犬猫鳥", strict=True):
            category.name, category.description = name, "写真"
            category.save()
    lifecycle.open_study(study := create_from_options("Pilot", kind, **options, **chosen))
    if variety == "pool":
        work_off(study)
    return study


class Reader(Visitor):
    """Fails at the first English, and notes which texts it has met."""

    def __init__(self, path, met=None, **environment):
        self.met = set() if met is None else met
        super().__init__(path, **environment)

    def open(self, path, form=None):
        super().open(path, form)
        assert '<html lang="ru" dir="ltr">' in self.html
        reading = Reading(self.html)
        assert reading.english == []
        self.met |= reading.names
        return self

    def slip(self, **fields):
        """Send something that is refused or asked about, and come back to the page."""
        here = self.path
        self.submit(**fields)
        assert self.path == here
        self.open(here)

    @property
    def answer(self):
        radios = re.findall(r'type="radio" name="(\w+)" value="(\w+)"', self.html)
        return dict(radios) | {"photo": 1, "box": "0.1,0.1,0.6,0.6"}


def practise(reader):
    count = len(re.findall("data-position", reader.html))
    reader.slip()
    reader.slip(pictures=99)
    reader.slip(unseen=range(1, count + 1))
    reader.slip(unseen=range(2, count + 1))
    while 'name="attempt"' in reader.html:
        reader.submit(**reader.answer)
    reader.submit()


def work(reader, kind):
    while 'id="task"' in reader.html:
        page, reply = reader.path, {"reply": "Apple"}
        reader.slip()
        reader.slip(**reply)
        reader.slip(**reply, unseen=999)
        if kind == "boxes":
            reader.slip(**reply, box="0,0,0,0")
        else:
            reader.slip(
                **reply, **({"unseen": 1} if "q1" in reader.answer else {"photo": 1, "none": "on"})
            )
        following = reader.submit(**reader.answer).path
        if "?correct" in reader.open(page).html:
            reader.open(f"{page}?correct")
        reader.open(following)


@pytest.mark.parametrize("variety", VARIETIES)
def test_every_page_from_consent_to_receipt(variety, admin_client):
    study = study_of(variety)
    reader = Reader(link_of(study))
    reader.open(reader.path, {}).start()
    if study.practice:
        practise(reader)
    work(reader, study.kind)
    assert {"must_agree", "attention_check", "answer_check", "page_saved", "finished"} <= reader.met
    assert reader.met <= {row.key.partition(".")[0] for row in wording.rows(study)}

    reader.client = admin_client
    for page in ("", "instructions/", "practice/", "1/", "1/?sent"):
        reader.open(f"/studies/{study.pk}/preview/{page}")


def test_every_way_of_being_turned_away(monkeypatch):
    study, met = study_of("rating", practice=False, pages_per_rater=3, recruiting="prolific"), set()
    link = link_of(study)

    def arrive(query):
        return Reader(f"{link}?PROLIFIC_PID={query}", met)

    def as_if(row, **state):
        before = {name: getattr(row, name) for name in state}
        type(row).objects.filter(pk=row.pk).update(**state)
        Reader(first.get_absolute_url(), met)
        Reader(link, met)
        arrive("late")
        type(row).objects.filter(pk=row.pk).update(**before)

    arrive("a&decline")
    arrive(f"{'a' * 24}&SESSION_ID={'b' * 12}")
    reader = arrive("first").submit()
    first = Rater.objects.get()
    reader.open(f"{link}?PROLIFIC_PID=second")
    for status in ("RETURNED", "REJECTED", "TIMED-OUT"):
        as_if(first, submission_status=status)
    as_if(first, excluded=True)
    as_if(first, excluded=True, practice_passed=False)
    as_if(study, status="draft")
    as_if(study, status="paused", paused=study.created)
    as_if(study, status="closed", closed=study.created)
    as_if(study, recruiting="invitation")
    as_if(study, kind="gone")
    reader.open(first.get_absolute_url()).submit()
    while 'id="task"' in reader.html:
        reader.submit(**reader.answer)
    arrive("last")
    Reader("/join/mistyped/", met, headers={"Accept-Language": "nl, ru-RU;q=0.9, en;q=0.8"})
    Reader("/r/cut/off/", met, headers={"Accept-Language": "ru"})

    for failure in (RuntimeError(), OSError(28, "No space left on device")):
        monkeypatch.setattr(assignments, "settle", lambda rater, error=failure: throw(error))
        Reader(first.get_absolute_url(), met, raise_request_exception=False)
    assert common.NOTICES.keys() - met == {"crowded_heading", "crowded_notice"}
    assert {"returned_notice", "rejected_notice", "timed_out_notice", "previewed_notice"} <= met


def throw(error):
    raise error


def test_the_walk_fails_on_one_untranslated_text(made_up):
    made_up["enlarge_photo"] = "Enlarge photo {number}"
    reader = Reader(link_of(study_of("rating", practice=False))).submit()
    with pytest.raises(AssertionError, match="Enlarge photo 1"):
        reader.submit()


def raters_templates():
    """Those that rater pages start from, and all that they extend or include."""
    folder = ROOT / "templates"
    names = [str(path.relative_to(folder)) for path in folder.glob("evaluation/rater/*.html")]
    for kind in KINDS.values():
        names += [kind.template, kind.instructions_template, getattr(kind, "practice_template", "")]
    names += [f"evaluation/kinds/grid/{name}.html" for name in ("tiles", "confirm")]
    names += [f"evaluation/kinds/comparison/{one}.html" for one in ("tools", "questions", "assets")]
    names = [name for name in dict.fromkeys(names) if name]
    for name in names:
        used = re.findall(r'{% (?:extends|include) "(.*?)"', (folder / name).read_text())
        names += [one for one in used if one not in names and "/solo/" not in one]
    return names


def test_no_branch_of_a_raters_template_or_style_sheet_holds_a_word():
    for name in raters_templates():
        source = (ROOT / "templates" / name).read_text()
        source = re.sub(r"{% block sheet %}[\w-]+", "", source)  # a class
        assert Reading(re.sub(r"{%.*?%}|{{.*?}}|{#.*?#}", "", source)).english == [], name
    for sheet in linked("css"):
        assert not re.search(r"""[{; ]content: *["'][^"']*[a-z]""", sheet), sheet[:80]


def linked(suffix):
    sources = "".join((ROOT / "templates" / name).read_text() for name in raters_templates())
    files = set(re.findall(rf"static '(iconic/[\w-]+\.{suffix})'", sources))
    files -= {"iconic/labelling.js"}  # for admins alone
    return [Path(settings.PACKAGE, "static", name).read_text() for name in files]


def test_scripts_say_only_what_they_are_sent():
    code = re.sub(r"//.*", "", "".join(linked("js")))
    assert re.findall(r"""["`>](?:[A-Z][a-z]*|\$\{\w+\})(?: [a-z]+)+\b""", code) == []
    calls = "".join(re.findall(r"\bsay\((?!name\b)(.*?)[,)]", code))
    sent = {name for name, text in TEXTS.items() if text.in_scripts}
    assert set(re.findall(r'"(\w+)"', calls)) == sent


def test_what_scripts_say_in_a_browser(page, live_server, transactional_db):
    def begin(study):
        page.goto(live_server.url + assignments.resume(newcomer(study)).get_absolute_url())
        page.evaluate("document.querySelector('.check')?.remove()")
        page.wait_for_function("[...document.querySelectorAll('main img[src]')].every(hasLoaded)")

    def reads(*names):
        reading = Reading(page.content())
        assert reading.english == []
        assert set(names) <= reading.names

    begin(study_of("rating", practice=False))
    page.click(".actions .primary")
    reads("tick_something")
    page.locator("[name=photo]").first.press("Space")
    page.locator("[name=photo]").first.dispatch_event("keydown", {"key": "у", "code": "KeyE"})
    reads("ticked", "untick")
    page.click("#close")
    page.context.set_offline(True)
    page.click(".actions .primary")
    expect(page.locator("#warning")).to_be_visible()
    reads("offline")
    page.evaluate("document.images[0].src = 'lost'; document.images[0].dataset.failed = ''")
    page.evaluate("showChange()")
    reads("not_loaded", "try_again", "left_out")
    page.context.set_offline(False)

    begin(launch_boxes())
    page.click(".actions .primary")
    reads("draw_something")
    page.locator(".canvas").press("Space")
    reads("rectangle_at")

    begin(study_of("pairs", practice=False))
    page.click(".answers .primary")
    reads("please_answer")


def launch_boxes():
    lifecycle.open_study(study := create_from_options("Boxes", "boxes", **SETTINGS))
    return study
