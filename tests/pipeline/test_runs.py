import csv
from io import StringIO

import pytest
from django.core.management import call_command

from iconic_site.management.missing_runs import launch_missing_runs
from pipeline.categories.matching import find_categories
from pipeline.errors import UserError
from pipeline.models import Category, Job, Photo, Run
from pipeline.runs import find_methods, launch_runs
from tests.support import make_category, make_run, work_off

pytestmark = pytest.mark.django_db


def launch_random(category, seed=0, **parameters):
    (run,) = launch_runs([category], find_methods(["random"]), seed, {"random": parameters})
    return run


def sources(run):
    work_off(run)
    return [pick.photo.source for pick in run.picks()]


def test_the_seed_decides_the_picks():
    tulip = make_category("tulip")
    first, again, other = (sources(launch_random(tulip, seed)) for seed in (1, 1, 2))
    assert len(set(first)) == 10
    assert first == again != other


def test_run_records_its_parameters_and_stage_times():
    run = launch_random(make_category("tulip"), picks="3")
    assert len(sources(run)) == 3
    assert run.parameters == {"picks": 3}
    assert [stage["name"] for stage in run.stage_times] == ["Draw"]


def test_photos_added_after_launch_stay_out_of_the_run():
    tulip = make_category("tulip", 4)
    run = launch_random(tulip)
    Photo.objects.create(category=tulip, image=tulip.photos.first().image, source="late.jpg")
    assert len(sources(run)) == 4


def test_launching_twice_while_under_way_gives_one_run():
    tulip = make_category("tulip", 4)
    assert launch_random(tulip) == launch_random(tulip) != launch_random(tulip, seed=1)


def test_bad_parameter_is_named_and_launches_nothing():
    with pytest.raises(UserError, match=r"random's picks: .* greater than or equal to 1"):
        launch_random(make_category("tulip", 4), picks=0)
    assert not Run.objects.exists()


def test_mistyped_category_suggests_the_closest():
    make_category("tulip", 1)
    with pytest.raises(UserError, match="closest are tulip"):
        find_categories(["tulpi"])


def test_a_category_is_found_in_any_case_and_with_macos_accents():
    cafe = make_category("café", 1, "tulip")
    assert find_categories(["Cafe\u0301", "café"]) == [cafe]


def test_a_cancelled_run_counts_as_missing():
    make_category("tulip", 4)
    launch_missing_runs()
    Run.objects.update(status=Job.Status.DONE)
    Run.objects.filter(method="shape").update(status=Job.Status.CANCELLED)
    assert [run.method for run in launch_missing_runs()] == ["shape"]


def test_sample_is_left_out_by_default_once_the_user_has_photos():
    make_category("tulip", 1)
    Category.objects.update(is_sample=True)
    assert [category.name for category in find_categories([])] == ["tulip"]
    make_category("balloon", 1)
    assert [category.name for category in find_categories([])] == ["balloon"]


def test_export_has_only_each_methods_latest_picks():
    tulip = make_category("tulip", 4)
    photos = list(tulip.pool())
    make_run(tulip, "mine", photos[:2])
    make_run(tulip, "mine", photos[::-1], picks=2)
    output = StringIO()
    call_command("export", "picks", stdout=output)
    rows = list(csv.DictReader(StringIO(output.getvalue())))
    assert [(row["rank"], row["source"]) for row in rows] == [
        ("1", photos[3].source),
        ("2", photos[2].source),
    ]


@pytest.mark.parametrize("method", ["full", "shape", "random", "typical"])
def test_a_run_whose_pool_was_emptied_fails_and_says_so(method):
    (run,) = launch_runs([make_category("tulip", 4)], find_methods([method]))
    Photo.objects.update(pooled=False)
    work_off(run)
    assert run.status == "failed"
    assert "have all left its pool" in run.error


def test_a_launch_takes_no_more_queries_for_more_categories(django_assert_max_num_queries):
    categories = [make_category(f"tulip {number}", 1, "tulip") for number in range(40)]
    with django_assert_max_num_queries(40):
        runs = launch_runs(categories, find_methods([]))
    assert launch_runs(categories, find_methods([])) == runs
    stored = Run.objects.filter(chunks__stage=0).order_by("pk")
    assert [(run.pk, str(run), run.inputs) for run in stored] == [
        (run.pk, str(run), run.inputs) for run in runs
    ]
    assert len(runs) == 120
