"""The best method's place in studies, where it picked in some categories and not in others."""

import pytest

from evaluation.studies import lifecycle
from evaluation.studies.default import open_default_study
from evaluation.studies.options import create_from_options
from pipeline.errors import UserError
from tests.evaluation.support import claim, run_two_methods
from tests.support import make_run


@pytest.fixture
def categories(db):
    return run_two_methods(["balloon", "tulip"])


@pytest.fixture
def _mixed(categories):
    balloon, tulip = categories
    make_run(balloon, "named", balloon.pool(), picks=2)
    make_run(tulip, "named", tulip.pool(), picks=0)
    make_run(tulip, "deep", tulip.pool(), picks=2)


def labels(study):
    return [arm.label for arm in study.arms.all()]


def run_everywhere(method, categories, picks=2):
    for category in categories:
        make_run(category, method, category.pool(), picks)


@pytest.mark.usefixtures("_mixed")
def test_deep_stands_in_for_named_and_the_label_says_so():
    study = open_default_study()
    assert labels(study) == ["named or deep", "alpha", "omega"]
    runs = [(run["category"], run["method"]) for run in study.arms.first().provenance]
    assert runs == [("balloon", "named"), ("tulip", "deep")]
    assert open_default_study() == study


def test_a_method_that_picked_nothing_anywhere_is_no_arm(categories):
    run_everywhere("named", categories, picks=0)
    run_everywhere("deep", categories)
    assert labels(open_default_study()) == ["deep", "alpha", "omega"]


@pytest.mark.usefixtures("_mixed")
def test_other_studies_suggest_what_works_and_explain_what_does_not(categories):
    assert labels(create_from_options("One")) == ["named", "alpha", "omega"]
    with pytest.raises(UserError, match="“named” picked nothing in “tulip”"):
        create_from_options("Two", methods=["named"], categories=categories)


def test_an_unused_study_gives_way_once_to_one_with_the_better_method(categories):
    first = open_default_study()
    run_everywhere("named", categories)
    second = open_default_study()
    assert (labels(first), labels(second)) == (["alpha", "omega"], ["named", "alpha", "omega"])
    assert open_default_study() == second


@pytest.mark.parametrize("use", [claim, lifecycle.close_study])
def test_a_study_in_use_stays(categories, use):
    use(study := open_default_study())
    run_everywhere("named", categories)
    assert open_default_study() == study
