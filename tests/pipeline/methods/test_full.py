import numpy as np
import pytest

from pipeline.cache import cached
from pipeline.errors import UserError
from pipeline.jobs import execution
from pipeline.jobs.stages import stages_of
from pipeline.jobs.waiting import wait
from pipeline.methods import appearance
from pipeline.methods.full.ranking import kept_images
from pipeline.methods.full.selection import SIMILARITY, object_regions
from pipeline.models import Category, Image, Layout, Measurement, Photo
from pipeline.runs import find_methods, launch_runs
from pipeline.vision.geometric_blur import similarities
from tests.support import make_category, work_off

pytestmark = pytest.mark.django_db


def launch(category, method="full", seed=0, **parameters):
    [run] = launch_runs([category], find_methods([method]), seed, {method: parameters})
    return run


def finished(*arguments, **parameters):
    run = launch(*arguments, **parameters)
    work_off(run)
    assert run.status == "done", run.error
    return run


def advance(run, stage):
    """Work until the named stage is next."""
    index = [one.name for one in stages_of(run)].index(stage)
    while chunk := run.chunks.filter(status="waiting", stage__lt=index).first():
        execution.perform(chunk.pk, "test")


def result(run):
    layouts = run.layouts.order_by("rank").values_list("photo", "score", "fate", "similarity")
    return [pick.photo_id for pick in run.picks()], list(layouts)


@pytest.fixture
def tulips():
    make_category("sailboat")
    return make_category("tulip")


def test_full_ranks_the_whole_pool_and_picks_among_the_survivors(tulips):
    run = finished(tulips)
    layouts = list(run.layouts.order_by("rank"))
    scores = [layout.score for layout in layouts]
    assert scores == sorted(scores, reverse=True)
    assert [layout.fate == "ranked" for layout in layouts] == [False] * 20 + [True] * 10
    assert all(0 <= one.x0 < one.x1 <= 1 and 0 <= one.y0 < one.y1 <= 1 for one in layouts)
    assert len(run.picks()) == 5
    assert all(
        (one.cluster_id is not None) == (one.fate in ("kept", "restored")) for one in layouts
    )


def test_shape_clusters_a_seeded_draw(tulips):
    first, again, other = (finished(tulips, "shape", seed, keep=12) for seed in (1, 1, 2))
    assert first.layouts.count() == sum(cluster.size for cluster in first.clusters.all()) == 12
    assert result(first) == result(again) != result(other)


def test_numbers_that_the_user_sets_do_not_shrink(tulips):
    run = finished(
        tulips, keep=28, clusters=9, smallest_cluster=1, foreign_share=1, most_survivors=27
    )
    assert len(run.picks()) == 9
    assert run.layouts.filter(fate=Layout.Fate.DROPPED).count() == 1


def test_a_filter_that_passes_too_few_restores_photos_and_says_so(tulips):
    run = finished(tulips, foreign_share=0, neighbours=39)
    assert run.layouts.filter(fate=Layout.Fate.RESTORED).count() == 10
    assert "restored" in run.notes[0]


@pytest.mark.parametrize("method", ["full", "shape"])
@pytest.mark.parametrize("count", [1, 2, 6])
def test_tiny_pools_give_picks(method, count):
    make_category("sailboat", 1)
    assert len(finished(make_category("tulip", count), method).picks()) == min(count, 5)


def test_a_lone_category_finishes_and_says_that_the_filter_did_not_run():
    run = finished(make_category("tulip"))
    assert len(run.picks()) == 5
    assert "did not run" in run.notes[0]


def test_a_photo_is_never_its_own_neighbour_through_another_pool():
    make_category("the same", scene="tulip")
    run = finished(make_category("tulip"))
    assert "has photos that this one lacks" in run.notes[0]


def test_the_sample_and_a_users_categories_are_never_similarity_matrix(tulips):
    Category.objects.filter(name="sailboat").update(is_sample=True)
    assert launch(tulips).inputs["others"] == []
    assert launch(Category.objects.get(name="sailboat")).inputs["others"] == []


def test_what_is_added_after_launch_changes_nothing(tulips):
    expected, run = result(finished(tulips)), launch(tulips)
    late = make_category("balloon", 12)
    Photo.objects.filter(pk__in=late.pool()[:6]).update(category=tulips)
    work_off(run)
    assert result(run) == expected


def test_another_seed_ranks_nothing_again(tulips):
    compositions = Measurement.objects.filter(key__startswith="composition")
    finished(tulips, others_ranked=10)
    assert compositions.count() == 40
    finished(tulips, seed=1, others_ranked=10)
    assert compositions.count() == 40


def test_similarities_computed_in_chunks_equal_those_computed_at_once(tulips, monkeypatch):
    monkeypatch.setattr(appearance, "ROWS_A_CHUNK", 7)
    run = launch(tulips)
    advance(run, "Filter and clusters")
    own, foreign = kept_images(run)
    values = [value for _, value in cached(object_regions(run).key, own + foreign)]
    described = np.frombuffer(b"".join(values), np.int16).reshape(40, 36, -1)
    assert np.array_equal(
        appearance.similarity_matrix(run, SIMILARITY, 20, 20),
        similarities(described[:20], described),
    )


def test_a_photo_set_aside_during_the_run_is_left_out_and_named(tulips):
    run = launch(tulips)
    advance(run, "Appearance")
    own, foreign = kept_images(run)
    Image.objects.filter(pk__in=[own[0], foreign[0]]).update(fault="It crashed its worker.")
    work_off(run)
    assert (run.details["keep"], run.details["others"], run.layouts.count()) == (19, 19, 29)
    assert tulips.photos.get(image=own[0]).source in run.notes[-1]


@pytest.mark.parametrize("stage", ["Ranking", "Appearance", "Similarity", "Filter and clusters"])
def test_a_run_finishes_when_the_other_category_is_deleted_under_it(tulips, stage):
    run = launch(tulips)
    advance(run, stage)
    Category.objects.get(name="sailboat").delete()
    Image.objects.filter(photos=None).delete()
    work_off(run)
    assert len(run.picks()) == 5
    assert "did not run" in run.notes[0]


@pytest.mark.parametrize("method", ["full", "shape"])
def test_a_pool_with_every_photo_set_aside_finishes_without_picks(tulips, method):
    Image.objects.filter(photos__category=tulips).update(fault="It is damaged.")
    assert not finished(tulips, method).picks()


def test_a_range_of_boxes_that_may_hold_no_layout_is_refused(tulips):
    with pytest.raises(UserError, match="must exceed the smallest"):
        launch(tulips, smallest_box=0.9)


def test_two_workers_give_the_picks_of_one(workers, tulips):
    alone = result(finished(tulips, seed=3))
    Measurement.objects.all().delete()
    run = launch(tulips, seed=3)
    wait([run], workers)
    assert result(run) == alone
