import pytest
from django.conf import settings
from django.core.management import call_command
from django.urls import reverse

from evaluation.crowd import assignments, recruiting
from evaluation.models import Item
from evaluation.studies import lifecycle
from evaluation.studies.examples import add_example, remove_example
from evaluation.studies.options import create_from_options
from iconic_site.deletion.launch import launch_deletion
from pipeline.errors import UserError
from pipeline.jobs import execution, queue
from pipeline.jobs.stages import stages_of
from pipeline.methods import METHODS
from pipeline.methods.full.others import foreign_sample
from pipeline.methods.full.ranking import ranked_foreign
from pipeline.models import Category, Image, Job, Layout, Photo, Run
from pipeline.runs import launch_runs
from pipeline.storage.copies import display_copy
from tests.mock_web import picture
from tests.support import make_category, make_run, work_off

pytestmark = pytest.mark.django_db


@pytest.fixture
def tulips():
    return make_category("tulip", 10)


@pytest.fixture
def study(tulips):
    """An open study of the first four photos, with one answer."""
    make_run(tulips, "first", tulips.pool(), picks=3)
    make_run(tulips, "second", tulips.pool()[1:], picks=3)
    study = create_from_options("paid")
    lifecycle.open_study(study)
    assignments.submit(next_page(study), [1, 0, 1, 0])
    return study


def next_page(study):
    return assignments.resume(recruiting.enrol(study, "open", ""))


def delete(doomed, **options):
    work_off(deletion := launch_deletion(doomed, **options))
    assert (deletion.status, deletion.error) == ("done", "")


def stored():
    return {path.name[:64] for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}


def download(client, study, name, format="csv"):
    response = client.get(reverse("evaluation:export", args=[study.pk, name, format]))
    assert response.status_code == 200
    return response.getvalue()


def test_deleting_a_category_frees_the_files_that_no_study_shows(admin_client, tulips, study):
    votes = download(admin_client, study, "votes")
    shown = {photo.image.sha256 for photo in tulips.pool()[:4]}
    display_copy(tulips.pool()[9].image.sha256, "small")

    page = admin_client.post(reverse("delete-category", args=[tulips.pk])).url
    work_off()
    assert "Deleted the category" in admin_client.get(page).text
    assert [model.objects.count() for model in (Category, Photo, Run, Layout)] == [0, 0, 0, 0]
    assert stored() == shown == set(Image.objects.values_list("sha256", flat=True))
    assert download(admin_client, study, "votes") == votes
    assignment = next_page(study)
    page = reverse("evaluation:page", args=[assignment.rater.token, assignment.number])
    assert admin_client.get(f"{page}1.jpg").status_code == 200


def test_file_that_another_category_has_too_is_kept(tulips):
    others = make_category("flower", 10, scene="tulip")
    delete(tulips)
    assert stored() == {photo.image.sha256 for photo in others.pool()}


def test_deleting_a_run_frees_its_uploaded_picks_and_keeps_the_pool(tulips):
    Photo.objects.filter(position__gte=8).update(pooled=False)
    delete(make_run(tulips, "mine", Photo.objects.filter(position__gte=6)))
    assert (Run.objects.count(), Photo.objects.count(), len(stored())) == (0, 8, 8)


def test_deleting_a_category_stops_its_runs(tulips):
    (run,) = launch_runs([tulips], [METHODS["random"]])
    launch_deletion(tulips)
    assert Job.objects.get(pk=run.pk).status == "cancelled"


@pytest.mark.parametrize("method", ["full", "typical"])
def test_runs_page_survives_the_deletion_of_its_first_pick(admin_client, tulips, method):
    work_off(run := launch_runs([tulips], [METHODS[method]])[0])
    first, *others = [pick.photo for pick in run.picks()]
    delete(first)
    assert [pick.photo for pick in run.picks()] == others
    assert "a photo has since been deleted" in admin_client.get(run.get_absolute_url()).text
    assert Category.objects.get().pool_size == len(stored()) == 9


def test_stopped_run_can_be_retried_after_one_of_its_photos_is_deleted(tulips):
    run = launch_runs([tulips], [METHODS["full"]])[0]
    while (chunk := run.chunks.filter(status="waiting").first()).stage < len(stages_of(run)) - 1:
        execution.perform(chunk.pk, "test")
    queue.cancel(run)
    delete(tulips.pool()[0])
    queue.retry(run)
    work_off(run)
    assert (run.status, run.layouts.count()) == ("done", 9)


def test_deleted_photo_stays_in_a_study_that_shows_it(tulips, study):
    photo = tulips.pool()[0]
    delete(photo)
    assert photo.image.sha256 in stored()
    assert len(next_page(study).order) == 4


def test_erased_photo_leaves_every_page_but_keeps_its_votes(admin_client, tulips, study):
    make_category("flower", 10, scene="tulip")
    votes, photo = download(admin_client, study, "votes"), tulips.pool()[0]
    item = Item.objects.get(image=photo.image)
    admin_client.post(reverse("delete-photo", args=[photo.pk]), {"everywhere": "on"})
    work_off()
    assert photo.image.sha256 not in stored()
    assert Photo.objects.count() == 18
    assert download(admin_client, study, "votes") == votes
    assert set(next_page(study).order) == set(Item.objects.values_list("pk", flat=True)) - {item.pk}
    assert admin_client.get(reverse("evaluation:results", args=[study.pk])).status_code == 200


def test_only_an_admins_post_deletes(admin_client, researcher_client, tulips):
    page = reverse("delete-category", args=[tulips.pk])
    assert "Its 10 photos and 0 runs go" in admin_client.get(page).text
    assert researcher_client.post(page).status_code == 403
    work_off()
    assert Category.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_command_deletes_a_photo_by_its_page(tulips, commands):
    Photo.objects.filter(position=3).update(page="https://photos.example/3")
    commands.run("delete", "photo", "https://photos.example/3", "--yes")
    assert [photo.position for photo in tulips.pool()] == [0, 1, 2, 4, 5, 6, 7, 8, 9]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["category", "tulip"], "add --yes"),
        (["category", "tulips"], "the closest are tulip"),
        (["run", "first"], "There is no run"),
        (["photo", "tulip-001.jpg"], "choose one with --category"),
    ],
)
def test_command_deletes_nothing_in_doubt(tulips, arguments, advice):
    make_category("flower", 10, scene="tulip")
    with pytest.raises(UserError, match=advice):
        call_command("delete", *arguments)


def test_a_removed_example_leaves_no_file(tulips):
    make_run(tulips, "first", tulips.pool(), picks=3)
    draft, before = create_from_options("draft"), stored()
    example = add_example(draft, picture(1), good=True, caption="So", practice=False)
    assert stored() > before
    remove_example(draft, example.pk)
    work_off()
    assert stored() == before


def test_a_stopped_run_draws_its_other_photos_anew_when_one_is_deleted(tulips):
    others = make_category("sailboat", 60)
    (run,) = launch_runs([tulips], [METHODS["full"]])
    (claim := execution.claim_chunk(run.chunks.get().pk, "test")).take([1])
    execution.release(claim.held())
    queue.cancel(run)
    delete(others.pool()[0])
    queue.retry(run)
    work_off(run)
    assert len(ranked_foreign(run)) == len(foreign_sample(run)) == 20
