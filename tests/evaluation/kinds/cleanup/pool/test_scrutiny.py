"""What the verdict says of a labeller who may not have looked."""

import pytest

from evaluation.crowd import assignments
from evaluation.kinds.cleanup.decisions import overrule
from evaluation.kinds.cleanup.solo.start import join_as_admin
from evaluation.models import Item
from tests.evaluation.kinds.cleanup.pool.support import begin, download, is_red, send, standing
from tests.evaluation.kinds.support import unzipped
from tests.support import work_off

pytestmark = pytest.mark.usefixtures("glances")


def suggest(page, wanted):
    """Have the page arrive with these of its photos ticked."""
    items = [item for item in Item.objects.filter(pk__in=page.order) if wanted(item.name)]
    page.task.suggested = [item.pk for item in items]
    page.task.save()
    return items


def test_suggestions_that_were_left_are_told_of_everywhere(admin_client):
    study = begin(60, precision=0.99, recall=0.99)
    first = assignments.resume(rater := join_as_admin(study, "admin"))
    corrected = suggest(first, lambda name: not name.startswith("blue"))
    second = send(first) or assignments.resume(rater)
    assert standing(study).warning == ""
    waved = suggest(second, lambda name: not name.startswith("blue"))
    send(second, lambda name: int(not name.startswith("blue")))
    left = sum(is_red(item.name) for item in corrected) + len(waved)

    finish = admin_client.get(f"/studies/{study.pk}/labelled/").text
    results = admin_client.get(f"/studies/{study.pk}/results/")
    card = unzipped(study, "imagefolder")["README.md"].decode()
    warning = f"1 page with suggestions came back untouched, which accepted {len(waved)} photos."
    for text in (finish, results.text, card, download(study, "description").decode()):
        assert f"Of the {left} accepted photos, {left} arrived ticked" in text
        assert "measured against the rater’s own judgement" in text
        assert warning in text
        assert "100% (100%" not in text
    assert f"/studies/{study.pk}/results/#last-look" in finish
    assert f'{second.get_absolute_url()}?correct">page 2' in finish
    assert {item for item, _ in results.context["doubted"]} & set(waved)
    assert "YOLO with splits" not in finish + results.text
    assert "yolo.zip" not in results.text
    assert warning in card.partition("## Use")[0]
    for needless in ("[category]", "snapshot", "| Origin |"):
        assert needless not in card

    for item in waved:
        overrule(item, bool(is_red(item.name)))
    work_off(study)
    assert standing(study).warning == ""
    assert f"Of the 20 accepted photos, {left - len(waved)} arrived" in standing(study).verdict


def test_the_bound_leads_and_seeing_all_is_not_called_precision(admin_client):
    study = begin(90, precision=0.99, recall=0.99)
    send(assignments.resume(join_as_admin(study, "admin")))

    def shown(**figures):
        study.pools.get().audits.update(**figures)
        return admin_client.get(f"/studies/{study.pk}/label/progress/").text

    page = shown(precision=0.98, precision_low=0.6129, recall=0.97, recall_low=0.4)
    assert "<strong>61.2%</strong> proven" in page
    assert "<strong>40%</strong> proven" in page
    assert "estimate 98%" in page
    assert "targets of 99% precision and 99% recall are not proven" in standing(study).verdict
    assert "Every accepted" not in shown(precision=1, precision_low=1)  # the model has some
    for item in study.items.filter(label=None) | study.items.filter(label__votes=0):
        overrule(item, False)
    work_off(study)
    assert "Every accepted photo was seen" in shown(recall_low=0.4)
    assert "every accepted photo was seen and, with 90% confidence" in standing(study).verdict
