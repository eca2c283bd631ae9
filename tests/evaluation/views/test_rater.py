import csv
import re
from datetime import UTC, datetime
from io import BytesIO, StringIO

import pytest
from django.core.management import call_command
from PIL import Image as Pillow

from evaluation.crowd import assignments
from evaluation.models import Assignment, Item, Rater
from pipeline.imports.images import store_image
from pipeline.storage.copies import display_copy
from tests.evaluation.support import Visitor, launch, link_of, start


def votes(capsys):
    call_command("study", "export", "Pilot", "votes")
    return list(csv.DictReader(StringIO(capsys.readouterr().out)))


def test_sending_each_pages_first_form_reaches_the_receipt(study):
    visitor, headings = Visitor(link_of(study)), []
    while "<form" in visitor.html:
        headings.append(visitor.submit().heading)
    assert headings[0::2] == ["What to do", *["None of these?"] * 3]
    assert study.completion_code in visitor.html
    assert [one.answer for one in study.answers()] == [[0] * 6] * 3


def test_pages_count_the_raters_progress(study):
    visitor = start(study)
    assert "Page 1 of 3" in visitor.html
    assert "Page 2 of 3" in visitor.submit(photo=1).html


def test_going_back_shows_a_receipt_and_cannot_change_the_answer(study):
    visitor = start(study)
    first = visitor.path
    assert visitor.response["Cache-Control"] == "no-store"
    visitor.submit(photo=[2, 5])
    assert visitor.open(first).heading == "Page 1 is saved"
    assert visitor.open(first, {"none": "on"}).heading == "Page 1 is saved"
    assert study.answers().get().answer == [0, 1, 0, 0, 1, 0]
    assert "Page 2 of 3" in visitor.submit().html


def test_reloading_shows_the_photos_in_the_stored_order(study):
    visitor = start(study)
    items = Item.objects.in_bulk()
    stored = [items[pk].image.sha256 for pk in Assignment.objects.get().order]
    shown = [visitor.client.get(url).content for url in visitor.open(visitor.path).photos]
    assert shown == [display_copy(sha256, "small") for sha256 in stored]


def test_raters_own_link_resumes_without_a_cookie(study):
    second_page = start(study).submit(photo=1).path
    elsewhere = Visitor(Rater.objects.get().get_absolute_url(), enforce_csrf_checks=True)
    assert elsewhere.path == second_page
    assert elsewhere.finish().heading == "Thank you"


def test_get_claims_nothing(study):
    visitor = Visitor(link_of(study) + "?PROLIFIC_PID=abc")
    assert not Rater.objects.exists()
    visitor.submit().open(visitor.path)
    assert visitor.heading == "What to do"
    assert not Assignment.objects.exists()


def test_no_completion_code_until_the_last_answer_is_committed(categories, monkeypatch):
    study = launch(pages_per_rater=1)
    visitor = start(study)
    page = visitor.path
    assert study.completion_code not in visitor.html
    with monkeypatch.context() as patch:
        patch.setattr(assignments, "claim", lambda *arguments: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            visitor.submit(photo=1)
    assert visitor.open(Rater.objects.get().get_absolute_url()).path == page
    assert study.completion_code in visitor.submit(photo=1).html


def test_export_has_a_row_per_photo_shown_and_none_for_one_that_failed(study, capsys):
    start(study).submit(photo=1, unseen=2)
    shown = {row["position"]: row["clicked"] for row in votes(capsys)}
    assert shown == {"1": "1", "3": "0", "4": "0", "5": "0", "6": "0"}


def test_times_are_exported_in_utc(study, capsys, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    start(study).finish()
    call_command("study", "payments", "Pilot")
    finished = next(csv.DictReader(StringIO(capsys.readouterr().out)))["finished"]
    assert datetime.fromisoformat(finished).tzinfo == UTC
    assert datetime.fromisoformat(finished) == Rater.objects.get().finished.replace(microsecond=0)


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"photo": 3, "none": "on"}, "and also “None of these”"),
        ({"photo": [3, 7]}, "not on this page"),
        ({"photo": [3, "x"]}, "not on this page"),
        ({"none": "on", "unseen": range(1, 7)}, "None of the photos had loaded"),
    ],
)
def test_doubtful_answer_comes_back_with_its_ticks(study, form, message):
    visitor = start(study).submit(**form)
    assert message in visitor.html
    assert ('value="3" checked' in visitor.html) == ("photo" in form)
    assert not study.answers()


def test_markup_is_the_same_whichever_photos_it_holds(categories):
    def markup(method):
        study = launch(method, methods=[method], categories=categories[:1])
        task = study.tasks.get()
        task.items = task.items[:3]
        task.save()
        return re.sub(r"/r/[\w-]+/", "", start(study).html)

    assert markup("alpha") == markup("omega")


def test_photos_come_in_one_size_and_encoding_without_metadata(study):
    exif, camera = Pillow.Exif(), BytesIO()
    exif.get_ifd(0x8825)[2] = (51.0, 30.0, 0.0)
    Pillow.new("RGB", (900, 600)).save(camera, "JPEG", exif=exif, quality=30, comment="omega")
    visitor = start(study)
    Item.objects.filter(pk=Assignment.objects.get().order[0]).update(
        image=store_image(camera.getvalue())
    )
    responses = [visitor.client.get(url) for url in visitor.photos]
    copies = [Pillow.open(BytesIO(response.content)) for response in responses]
    assert {(max(copy.size), copy.format) for copy in copies} == {(320, "JPEG")}
    assert copies[0].quantization != Pillow.open(camera).quantization
    assert not copies[0].getexif()
    assert b"omega" not in responses[0].content


def test_rater_reaches_only_their_own_pages(study):
    start(study).finish()
    visitor = start(study)
    home = visitor.path.removesuffix("1/")
    others = ["2/", "2/1.jpg", "1/0.jpg", "1/7.jpg", "example/1.jpg", f"{10**30}/"]
    for path in [*(home + other for other in others), "/r/guess/1/", "/join/guess/"]:
        assert visitor.open(path).response.status_code == 404


def test_admins_words_stay_text(categories):
    study = launch(
        categories=categories[:1], instructions="<b>{category}</b>\n- <i>", consent="<script>"
    )
    study.categories.update(name="<u>", description="<s>")
    visitor = Visitor(link_of(study))
    assert "<p>&lt;script&gt;</p>" in visitor.html
    html = visitor.start().html
    assert "<p>&lt;b&gt;&lt;u&gt;&lt;/b&gt;</p><ul><li>&lt;i&gt;</li></ul>" in html
    assert not re.search("<[us]>", html)


def test_answering_and_fetching_the_next_page_takes_few_queries(
    study, django_assert_max_num_queries
):
    visitor = start(study)
    with django_assert_max_num_queries(10):
        visitor.submit(photo=1)
