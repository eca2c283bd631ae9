import pytest
from django.core.management import call_command
from django.db.models import ProtectedError

from evaluation.models import Item, Pick, Study
from evaluation.studies.default import open_default_study
from evaluation.studies.options import create_from_options
from evaluation.studies.snapshot import colour_slots
from pipeline.errors import UserError
from pipeline.models import Category, Image, Layout, Photo, Run
from tests.evaluation.support import NAMES, launch, run_two_methods, start
from tests.support import make_category, make_run


def picks(study):
    entries = Pick.objects.filter(arm__study=study).order_by("pk")
    return list(entries.values_list("arm__label", "item__category__name", "item__name", "rank"))


def test_photo_picked_twice_appears_once_and_counts_for_both(study):
    shared = Item.objects.get(name="tulip-004.jpg")
    assert set(shared.picks.values_list("arm__label", "rank")) == {("alpha", 4), ("omega", 1)}
    assert len(start(study).photos) == 6


def test_later_runs_and_deletions_leave_a_study_as_it_was(study, categories):
    before = picks(study)
    make_run(categories[0], "alpha", categories[0].pool()[:1])
    Run.objects.all().delete()
    Category.objects.all().delete()
    assert picks(study) == before
    assert start(study).finish().heading == "Thank you"
    with pytest.raises(ProtectedError):
        Image.objects.all().delete()


def test_two_settings_of_one_method_are_two_arms(categories):
    tulip = categories[2]
    second = make_run(tulip, "alpha", tulip.pool()[5:])
    Run.objects.filter(pk=second.pk).update(seed=7)
    study = create_from_options("Seeds", methods=["alpha (seed=0)", "alpha (seed=7)"])
    assert [arm.picks.count() for arm in study.arms.all()] == [4, 1]
    assert [arm.provenance[0]["seed"] for arm in study.arms.all()] == [0, 7]
    assert [category.name for category in study.categories.all()] == ["tulip"]


def test_method_that_lacks_a_named_category_is_refused(categories):
    make_run(categories[0], "rare", categories[0].pool())
    with pytest.raises(UserError, match="“rare” has no finished run on “sailboat”"):
        create_from_options("Gaps", methods=["rare"], categories=categories)
    assert not Study.objects.exists()


def test_defaults_leave_out_the_sample_and_a_method_that_hardly_ran(categories):
    make_run(categories[0], "rare", categories[0].pool())
    Category.objects.filter(pk=run_two_methods(["toadstool"])[0].pk).update(is_sample=True)
    study = launch()
    assert tuple(category.name for category in study.categories.all()) == NAMES
    assert [arm.label for arm in study.arms.all()] == ["alpha", "omega"]
    assert study.quota == 20


def test_different_photos_of_one_name_stay_apart(categories):
    Photo.objects.update(source="1.jpg")
    names = launch().categories.first().items.values_list("name", flat=True)
    assert list(names[:3]) == ["1.jpg", "1.jpg (2)", "1.jpg (3)"]


def test_choice_without_photos_leaves_no_study(db):
    make_run(make_category("tulip", 1), "alpha", Photo.objects.all())
    Layout.objects.all().delete()
    with pytest.raises(UserError, match="no photos to show"):
        create_from_options("Empty")
    assert not Study.objects.exists()


def test_default_study_is_opened_again_only_for_new_categories(categories):
    first = open_default_study()
    assert open_default_study() == first
    run_two_methods(["toadstool"])
    assert open_default_study().categories.count() == 4


def test_command_prints_the_link_of_an_open_study(categories, capsys):
    options = "--category tulip --method omega --raters 3 --set practice=yes --set rules=speeder"
    call_command("study", "create", "Pilot", *options.split())
    study = Study.objects.get(status="open", quota=3, practice=True)
    assert capsys.readouterr().out.splitlines() == [study.link]
    assert study.rules == ["speeder"]
    assert [len(task.items) for task in study.tasks.all()] == [3]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--raters 0", "greater than or equal to 1"),
        ("--method beta", "“beta” has no finished run"),
        ("--set categories=rose", "rose"),
        ("--set colour=red", "has no “colour”"),
        ("--set practice=perhaps", "yes or no"),
    ],
)
def test_command_names_a_bad_option(categories, options, cause):
    with pytest.raises(UserError, match=cause):
        call_command("study", "create", "Pilot", *options.split())


def test_start_keeps_its_study_after_a_category_is_renamed(categories):
    study = open_default_study()
    Category.objects.filter(pk=categories[0].pk).update(name="airship")
    assert open_default_study() == study


def test_built_in_methods_keep_their_colours_and_no_two_arms_share_one():
    slots = colour_slots(["a", "random", "b", "c", "d", "e", "full", *"fghij"])
    assert list(slots.values()) == [7, 2, 8, 9, 6, 5, 0, 4, 3, 1, 10, 11]
