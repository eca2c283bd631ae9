"""“Label it myself”, as an admin meets it. With no weights at hand, it goes by eye."""

import re

import pytest

from evaluation.crowd import payments, reviewing
from evaluation.exports.catalog import describe
from evaluation.models import Preparing, Study
from evaluation.studies import lifecycle
from evaluation.studies.settings import configure_study
from pipeline.categories.naming import edit_category
from tests.evaluation.kinds.support import download, launch, rows, unzipped
from tests.evaluation.support import Visitor, link_of, results_of
from tests.support import make_category, make_run, work_off

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def category():
    return make_category("tulip", 50)


@pytest.fixture
def admin(admin_client, category):
    visitor = Visitor("/")
    visitor.client = admin_client
    return visitor.open(category.get_absolute_url())


def press(visitor, text, **fields):
    forms = re.findall(r"<form.*?</form>", visitor.html, re.DOTALL)
    visitor.html = next(form for form in forms if f">{text}</button>" in form)
    return visitor.submit(**fields)


def begin(admin, words=""):
    press(admin, "Label it myself", words=words).submit(words=words, download="no")
    work_off()
    return admin.open(admin.path)


def send(admin, ticks):
    admin.submit(photo=ticks)
    work_off()
    return admin.open(admin.path)


def test_a_download_is_agreed_first_and_the_wording_is_kept_meanwhile(admin):
    press(admin, "Label it myself", words="red <tulips>")
    assert re.search(r"download of \d+ MB", admin.html)
    assert 'value="red &lt;tulips&gt;"' in admin.html
    assert not Study.every.exists()
    admin.submit(words="red <tulips>", download="no")
    assert (admin.heading, Preparing.objects.get().may_download) == (
        "Getting the model ready",
        False,
    )
    admin.open(f"{admin.path}?now=1")
    assert len(admin.photos) == 40
    assert "fits “red &lt;tulips&gt;”" in admin.html


def test_labelling_ends_with_the_dataset_and_no_code(admin):
    send(begin(admin), [1, 2, 3])
    assert "<strong>40</strong> of 50" in admin.html
    send(admin, [])
    study = Study.objects.get()
    assert admin.heading == "The targets are met"
    assert "3 photos, upright" in admin.html
    assert study.completion_code not in admin.html
    assert sum(path.endswith(".jpg") for path in unzipped(study, "imagefolder")) == 3
    assert {row["decided_by"] for row in rows(download(study, "labels"))} == {"people"}
    assert "from the site's admins" in describe(results_of(study))
    assert list(payments.payments(study)) == []
    send(admin.open(admin.link("Correct the last page")), [1])
    assert "4 photos, upright" in admin.html


def test_stopping_offers_what_there_is_and_pressing_again_resumes(admin, category):
    second = send(begin(admin), [1, 2]).path
    admin.open(admin.link("Stop and download"))
    assert (admin.heading, "2 photos, upright" in admin.html) == ("Your labels so far", True)
    edit_category(category, name="rose", description="", group="")
    for change in (lifecycle.pause_study, lifecycle.close_study):
        change(Study.objects.get())
        press(admin.open(category.get_absolute_url()), "Label it myself")
        assert Study.objects.get().status != "open"
        work_off()
        admin.open(admin.path).submit(reopen="")
        assert (admin.path, len(admin.photos)) == (second, 10)


def test_a_second_press_makes_no_second_study_unless_it_starts_afresh(admin, category):
    address = f"/categories/{category.pk}/label/"
    for _ in range(2):
        admin.open(address, {"download": "no"})
    assert Study.objects.count() == 1
    admin.open(address, {"download": "no", "words": "red tulips"})  # from a tab that is out of date
    assert "confirm to start afresh" in admin.html
    admin.submit(download="no", words="red tulips")
    names = ["tulip, labelled by admin (2)", "tulip, labelled by admin"]
    assert [study.name for study in Study.objects.all()] == names
    assert names[0] in admin.open(category.get_absolute_url()).html


@pytest.mark.parametrize("bad", [{"precision": "95"}, {"recall": "nan"}, {"words": "x" * 201}])
def test_a_bad_choice_is_named_and_starts_nothing(admin, category, bad):
    admin.open(f"/categories/{category.pk}/label/", {"download": "no", **bad})
    assert re.search('class="(notice error|errorlist)', admin.html)
    assert not Study.every.exists()


def test_nobody_else_gets_in_until_the_admin_lets_them(admin, category, researcher_client):
    assert "Label it myself" not in researcher_client.get(category.get_absolute_url()).text
    assert researcher_client.post(f"/categories/{category.pk}/label/").status_code == 403
    begin(admin)
    study = Study.objects.get()
    assert researcher_client.post(f"/studies/{study.pk}/label/join/").status_code == 403
    assert Visitor(link_of(study)).heading == "This link cannot let you in"
    for_a_crowd = ("Bring raters", ">Pay<", study.completion_code)
    assert not any(text in admin.open(study.get_absolute_url()).html for text in for_a_crowd)
    configure_study(study, {"recruiting": "open"})
    assert all(text in admin.open(study.get_absolute_url()).html for text in for_a_crowd)
    assert len(Visitor(link_of(study)).start().photos) == 10


def test_an_admin_who_was_excluded_is_told_so(admin):
    send(begin(admin), [1])
    reviewing.review(Study.objects.get().raters.get(), True, "A trial", "admin")
    work_off()
    assert "Your answers are excluded" in admin.open(admin.path).html


def test_an_admin_may_label_any_clean_up_but_judge_no_methods(admin, category):
    run = make_run(category, "mine", category.pool()[:5])
    press(admin.open(launch("cleanup", run=run.pk).get_absolute_url()), "Label it myself")
    assert "2 photos, upright" in admin.submit(photo=[1, 2]).html
    rating = launch("rating", "Blind")
    assert "blind to it" in admin.open(f"/studies/{rating.pk}/label/join/", {}).html
    assert not rating.raters.exists()
