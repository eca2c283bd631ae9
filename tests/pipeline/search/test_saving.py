import pytest

from iconic_site.deletion.launch import launch_deletion
from pipeline.errors import UserError
from pipeline.jobs import queue
from pipeline.models import Category, Photo
from pipeline.search.saving import launch_saving, outcomes
from pipeline.search.wanted import Wanted, one_for_each
from tests.importing import COPIES, add, pools, write
from tests.support import make_category, work_off

pytestmark = pytest.mark.django_db


def ticked(name, photos, words="tulip"):
    return Wanted(name, words, most=0, ticked=[photo.image_id for photo in photos])


def save(category, *wanted):
    work_off(job := launch_saving(category, wanted))
    assert job.status == "done", job.error
    return [outcome.sentence for outcome in outcomes(job)]


def test_saved_photos_keep_their_names_credit_and_the_order_of_matches():
    source = make_category("unsorted", 4, scene="tulip")
    source.photos.update(author="Ann", licence="CC0", page="https://example.org/1")
    first, _, third, _ = source.pool()
    assert save(source, ticked(" best ", [third, first])) == ["“best” has 2 photos."]
    made = Category.objects.get(name="best")
    assert [(photo.source, photo.image, photo.credit) for photo in made.pool()] == [
        (photo.source, photo.image, photo.credit) for photo in (third, first)
    ]
    assert (made.pool_size, made.description, source.pool().count()) == (2, "tulip", 4)


def test_existing_category_is_never_added_to():
    source = make_category("tulip", 2)
    with pytest.raises(UserError, match="There is a category “tulip” already"):
        save(source, ticked("TULIP", source.pool()))
    assert save(source, ticked("Tulip", source.pool()), ticked("new", source.pool())) == [
        "There is a category “tulip” already, which stays as it is.",
        "“new” has 2 photos.",
    ]


def test_second_click_starts_no_second_job():
    source = make_category("tulip", 1)
    assert launch_saving(source, [ticked("a", source.pool())]) == launch_saving(
        source, [ticked("a", source.pool())]
    )


def test_photo_deleted_from_an_earlier_category_of_that_name_stays_out():
    source = make_category("tulip", 2)
    save(source, ticked("best", source.pool()))
    work_off(launch_deletion(Photo.objects.get(category__name="best", source="tulip-001.jpg")))
    launch_deletion(Category.objects.get(name="best"))
    work_off()
    [said] = save(source, ticked("best", source.pool()[:1]))
    assert said.startswith("“best” was not made. 1 match stayed out")
    assert list(pools()) == ["tulip"]
    [said] = save(source, ticked("best", source.pool()))
    assert said.startswith("“best” has 1 photo. 1 match stayed out")
    assert pools()["best"] == ["tulip-002.jpg"]


def test_of_copies_in_two_pools_the_largest_is_saved(tmp_path):
    names = {"a": "1-small.jpg", "b": "3-large.jpg", "c": "2-other.jpg"}
    add(write(tmp_path, {f"{folder}/{name}": COPIES[name] for folder, name in names.items()}))
    save(None, ticked("all", Photo.objects.order_by("source")))
    assert pools()["all"] == ["b/3-large.jpg", "c/2-other.jpg"]


def test_retry_after_an_erasure_does_not_bring_the_photo_back():
    source = make_category("tulip", 2)
    queue.cancel(job := launch_saving(source, [ticked("best", source.pool())]))
    work_off(launch_deletion(source.pool()[0], everywhere=True))
    queue.retry(job)
    work_off()
    assert pools()["best"] == ["tulip-002.jpg"]


def test_job_whose_category_is_gone_says_so():
    source = make_category("tulip", 1)
    job = launch_saving(source, [ticked("best", source.pool())])
    source.delete()
    work_off(job)
    assert "deleted or merged since" in job.error


def test_matches_from_the_sample_stay_in_the_sample_which_yields_its_names():
    sample = make_category("tulip", 1)
    Category.objects.update(is_sample=True)
    save(None, ticked("red", sample.pool()))
    own = make_category("sailboat", 1)
    save(None, ticked("tulip", own.pool()))
    assert set(Category.objects.filter(is_sample=True).values_list("name", flat=True)) == {
        "red",
        "tulip (sample)",
    }


def test_list_passes_over_blank_and_repeated_lines():
    assert [each.name for each in one_for_each(["dog", " ", "Dog ", "red  car"])] == [
        "dog",
        "red car",
    ]
    for lines in ([" "], ["x" * 201], map(str, range(1001))):
        with pytest.raises(UserError, match="1 to"):
            one_for_each(lines)
