import pytest

from tests.evaluation.studies.support import launch, run_two_methods


@pytest.fixture
def categories(db):
    return run_two_methods()


@pytest.fixture
def study(categories):
    return launch(quota=2)
