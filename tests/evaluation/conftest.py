from io import BytesIO

import pytest

from evaluation.studies.import_votes import import_votes
from tests.evaluation.support import launch, run_two_methods


@pytest.fixture
def categories(db):
    return run_two_methods()


@pytest.fixture
def study(categories):
    return launch(quota=2)


@pytest.fixture
def imported(db):
    """Make a study from rows of votes."""

    def make(rows, header="rater,category,image,method,clicked", name="study"):
        quoted = (",".join('"{}"'.format(str(c).replace('"', '""')) for c in row) for row in rows)
        return import_votes(name, BytesIO("\n".join([header, *quoted]).encode()))

    return make


@pytest.fixture
def clear_lead(imported):
    """Four raters, five categories: "mine" is right on 5 photos of 6 and "other" on 1."""
    return imported(
        (f"r{rater}", f"c{category}", f"{method}{image}", method, int(image < good))
        for rater in range(4)
        for category in range(5)
        for method, good in (("other", 1), ("mine", 5))
        for image in range(6)
    )
