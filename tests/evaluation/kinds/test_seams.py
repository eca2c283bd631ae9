"""What can happen to a study in mid-course, in every kind of study."""

from datetime import timedelta

import pytest
from django.urls import reverse

from evaluation.crowd import assignments, recruiting, reviewing
from evaluation.crowd.erasure import erase_rater
from evaluation.exports.catalog import export, outputs
from evaluation.kinds import KINDS
from evaluation.models import BoxConsensus, Item, Study
from evaluation.results import Chart
from evaluation.studies import lifecycle, simulate
from evaluation.studies.options import create_from_options
from evaluation.studies.withdraw import erase_from_studies, withdraw
from evaluation.templatetags.study import tabs
from iconic_site.deletion.launch import launch_deletion
from pipeline.errors import UserError
from tests.evaluation.kinds.support import answer_to, launch, newcomer
from tests.evaluation.support import (
    assert_slots_add_up,
    let_leases_lapse,
    results_of,
    run_two_methods,
)
from tests.support import work_off

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def categories():
    return run_two_methods(["tulip", "sailboat"])


def answer(study):
    page = assignments.resume(rater := newcomer(study))
    while page:
        page = assignments.submit(page, answer_to(page))
    return rater


@pytest.mark.parametrize("kind", KINDS)
def test_pages_exports_and_slots_outlast_every_change(kind, categories, researcher_client):
    study = create_from_options("Paid", kind, quota=4)
    withdraw(study.items.filter(role="").last(), True)
    lifecycle.open_study(study)
    excluded, erased = answer(study), answer(study)
    late = assignments.resume(recruiting.enrol(study, "prolific", "secret-id"))
    let_leases_lapse()
    reviewing.review(excluded, True, "Lazy", "me")
    erase_rater(erased, "me")
    erase_from_studies(Item.objects.get(pk=late.order[0]).image)
    work_off(launch_deletion(categories[0].runs.first()))
    work_off(launch_deletion(categories[1]))
    lifecycle.raise_quota(study, 5)
    answer(study)
    assignments.submit(late, answer_to(late))
    for _ in range(3):
        answer(study)
    lifecycle.close_study(study)
    if simulate.can_simulate(study):
        simulate.simulate(study)

    assert_slots_add_up()
    for each in Study.objects.all():
        for _, page in tabs(each):
            response = researcher_client.get(reverse(page, args=[each.pk]))
            assert response.status_code == 200
            assert "secret-id" not in response.text
        files = [o for o in outputs(each) if not isinstance(o, Chart) and "zip" not in o.formats]
        results = results_of(each, everyone=each.simulated)
        data = b"".join(piece for output in files for piece in export(results, output.name))
        for secret in ("secret-id", erased.pseudonym, excluded.pseudonym):
            assert secret.encode() not in data


def test_an_erased_photo_does_not_come_back_when_its_slots_come_free():
    study = launch("boxes", quota=1)
    rater, item = answer(study), study.items.first()
    erase_from_studies(item.image)
    reviewing.review(rater, True, "Lazy", "me")
    lifecycle.raise_quota(study, 2)
    seen = {page.order[0] for page in answer(study).assignments.all()}
    assert seen == set(study.items.exclude(pk=item.pk).values_list("pk", flat=True))


def test_an_erased_photo_cannot_be_put_back_into_a_draft():
    item = create_from_options("Draft").items.first()
    erase_from_studies(item.image)
    item.refresh_from_db()
    with pytest.raises(UserError, match="erased"):
        withdraw(item, False)


def test_erasing_a_photo_with_nothing_to_box_leaves_the_others_to_draw_on():
    study = launch("boxes", quota=1)
    assignments.submit(assignments.resume(newcomer(study)), [[]])
    erase_from_studies(BoxConsensus.objects.get().item.image)
    assert launch("boxes", "Again").items.count() >= 11


@pytest.mark.parametrize("answers_after_the_close", [False, True])
def test_rules_reach_a_rater_who_stopped_after_one_page(answers_after_the_close):
    study = launch("rating", rules=["speeder"])
    page = assignments.resume(rater := newcomer(study))
    careful = assignments.resume(newcomer(study))
    careful.claimed -= timedelta(minutes=1)
    assignments.submit(careful, [1, 0] * 3)
    if answers_after_the_close:
        lifecycle.close_study(study, wait=True)
    assignments.submit(page, [1, 0] * 3)
    if not answers_after_the_close:
        lifecycle.close_study(study)
    assert study.raters.get(excluded=True) == rater
