import pytest

from evaluation.results.description import method
from evaluation.studies.default import open_default_study
from evaluation.studies.options import create_from_options
from pipeline.errors import UserError
from pipeline.imports.picks import MethodNames
from pipeline.models import Run
from pipeline.shortlists.editing import keep, move, veto
from tests.pipeline.shortlists.support import ranked
from tests.support import make_category, make_run

pytestmark = pytest.mark.django_db


def picks(study, label):
    rows = study.arms.get(label=label).picks.order_by("rank")
    return list(rows.values_list("item__name", flat=True))


@pytest.mark.parametrize("kind", ["rating", "ranking", "pairs", "scales"])
def test_a_study_copies_the_shortlist_as_it_stands_and_makes_no_run(kind):
    _, photos = ranked()
    veto(photos[0])
    move(photos[3], 0)
    study = create_from_options("S", kind, methods=["Shortlist", "deep"])
    veto(photos[1])
    assert picks(study, "shortlist") == [photos[at].source for at in (3, 1, 2, 4, 5)]
    assert "picks from deep and an editor" in method(study.arms.get(label="shortlist"))
    assert Run.objects.count() == 1


def test_it_joins_no_study_unasked(admin_client):
    _, photos = ranked()
    keep(photos[9])
    keep(make_category("sailboat", 2).pool()[0])
    for study in (open_default_study(), create_from_options("S")):
        assert [arm.label for arm in study.arms.all()] == ["deep"]
    form = admin_client.get("/studies/new/").text
    assert 'value="shortlist"' in form


def test_an_empty_shortlist_is_refused():
    _, photos = ranked(count=1)
    veto(photos[0])
    with pytest.raises(UserError, match="shortlist of “tulip” is empty"):
        create_from_options("S", methods=["shortlist"])


def test_an_earlier_upload_keeps_the_name_and_a_new_one_cannot_take_it():
    tulip, photos = ranked()
    assert MethodNames().of("Shortlist") == "Shortlist (uploaded)"
    Run.objects.filter(pk=make_run(tulip, "shortlist", photos[-1:]).pk).update(is_uploaded=True)
    assert MethodNames().of("Shortlist") == "shortlist"
    study = create_from_options("S", methods=["shortlist", "shortlist (built in)"])
    assert picks(study, "shortlist") == [photos[-1].source]
    assert picks(study, "shortlist (built in)") == [photo.source for photo in photos[:5]]
