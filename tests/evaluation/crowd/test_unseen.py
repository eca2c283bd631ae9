"""Photos that a rater never saw, as a browser without scripts meets them."""

from pathlib import Path

import pytest
from django.core.files.storage import default_storage

from evaluation.models import Assignment, Item
from evaluation.studies.withdraw import erase_from_studies
from pipeline.storage.photos import delete_files, original_name, read_original, save_original
from tests.evaluation.kinds import support as labelling
from tests.evaluation.support import launch, run_two_methods, start


@pytest.fixture
def study(db):
    run_two_methods(["tulip"])
    return launch()


def item_at(position):
    return Item.objects.get(pk=Assignment.objects.latest("pk").order[position - 1])


def lose(*positions):
    for position in positions:
        delete_files(item_at(position).image.sha256)


def look(visitor):
    return [visitor.client.get(url).status_code for url in visitor.photos]


def failures(study):
    return [event.text for event in study.events.filter(text__startswith="Could not send")]


@pytest.mark.parametrize("ticks", [[1], [1, 2]])
def test_a_missing_file_is_unseen_whether_or_not_its_gap_is_ticked(study, ticks):
    visitor = start(study)
    lose(2, 5)
    assert look(visitor) == [200, 404, 200, 200, 404, 200]
    visitor.submit(photo=ticks)
    assert study.answers().get().answer == [1, None, 0, 0, None, 0]


def test_damaged_unreadable_and_erased_photos_are_unseen_too(study):
    visitor = start(study)
    visitor.client.raise_request_exception = False
    lose(1, 2)
    save_original(item_at(1).image.sha256, b"no picture")
    Path(default_storage.path(original_name(item_at(2).image.sha256))).mkdir()
    erase_from_studies(item_at(3).image)
    assert look(visitor) == [404, 500, 404, 200, 200, 200]
    visitor.submit().submit()
    assert study.answers().get().answer == [None, None, None, 0, 0, 0]
    assert len(failures(study)) == 2


def test_a_photo_that_is_sent_after_all_counts(study):
    visitor = start(study)
    original = read_original(sha256 := item_at(2).image.sha256)
    lose(2)
    look(visitor)
    save_original(sha256, original)
    look(visitor)
    assert Assignment.objects.get().unserved is None
    visitor.submit(photo=1)
    assert study.answers().get().answer == [1, 0, 0, 0, 0, 0]


def test_a_photo_that_only_fails_to_enlarge_was_seen(study):
    visitor = start(study)
    look(visitor)
    lose(2)
    assert visitor.client.get(f"{visitor.path}2-large.jpg").status_code == 404
    visitor.submit(photo=2)
    assert study.answers().get().answer == [0, 1, 0, 0, 0, 0]


def test_the_log_names_a_missing_photo_once_and_no_method(study):
    first = start(study)
    lose(2)
    item = item_at(2)
    for visitor in (first, first, start(study)):
        look(visitor)
    assert failures(study) == [
        f"Could not send the picture {item.name} (tulip): its file is missing or unreadable. "
        "It counts as not seen until the file is back."
    ]


@pytest.mark.parametrize(
    ("missing", "unseen", "stored"),
    [
        ([], [4, 5, 6], [1, 0, 0, None, None, None]),
        ([], [3, 4, 5, 6], None),
        ([3, 4, 5, 6], [3, 4, 5, 6], [1, 0, None, None, None, None]),
        ([5, 6], [3, 4, 5, 6], [1, 0, None, None, None, None]),
        ([5, 6], [2, 3, 4], None),
    ],
)
def test_a_page_is_refused_if_most_that_can_be_sent_went_unseen(study, missing, unseen, stored):
    visitor = start(study)
    lose(*missing)
    look(visitor)
    visitor.submit(photo=1, unseen=unseen)
    assert Assignment.objects.get().answer == stored
    if not stored:
        assert "Most of the photos had not loaded" in visitor.html
        assert 'value="1" checked' in visitor.html


def test_a_page_with_nothing_to_see_asks_for_nothing(study):
    visitor = start(study)
    lose(*range(1, 7))
    look(visitor)
    assert visitor.submit().heading == "Thank you"
    assert Assignment.objects.get().answer == [None] * 6


def test_a_missing_photo_to_draw_on_is_not_stored_as_having_no_object(db):
    labelling.add_photo("flag", "one.jpg", labelling.marked())
    visitor = start(labelling.launch("boxes", quota=1))
    lose(1)
    look(visitor)
    visitor.submit(none="on")
    assert Assignment.objects.get().answer == [None]


def test_missing_photos_do_not_trap_a_preview(study, admin_client):
    for item in study.items:
        delete_files(item.image.sha256)
    form = {"sent": "", "unseen": range(1, 7)}
    assert "Thank you" in admin_client.get(f"/studies/{study.pk}/preview/1/", form).text
    assert not failures(study)


def test_sending_a_photo_takes_one_query(study, django_assert_num_queries):
    visitor = start(study)
    with django_assert_num_queries(1):
        visitor.client.get(visitor.photos[0])
