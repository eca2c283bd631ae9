import json
from collections import Counter

import pytest

from evaluation.crowd import assignments, quality
from evaluation.kinds.cleanup.decisions import overrule
from evaluation.kinds.cleanup.pool.learning import set_targets
from evaluation.models import Item, Learning, Study
from evaluation.stats.learning.audit import Audit
from evaluation.studies import lifecycle
from evaluation.studies.examples import set_known_answer
from evaluation.studies.options import create_from_options
from evaluation.studies.withdraw import withdraw
from pipeline.errors import UserError
from tests.evaluation.kinds.cleanup.pool.support import (
    begin,
    download,
    is_red,
    label_all,
    make_pool,
    send,
    standing,
    table,
)
from tests.evaluation.kinds.support import newcomer, unzipped, work
from tests.support import work_off

pytestmark = pytest.mark.usefixtures("glances")


def voted_on(study):
    return {row["image"] for row in table(study, "votes")}


def test_a_study_ends_itself_with_the_models_labels_marked_as_its_own():
    label_all(study := begin())
    labels, seen, audit = table(study), voted_on(study), table(study, "audit")[-1]
    assert (study.status, study.closed_early, len(labels)) == ("closed", False, 300)
    assert {row["image"] for row in labels if row["decided_by"] == "people"} == seen
    assert {row["decided_by"] for row in labels if row["image"] not in seen} == {"model"}
    assert len(seen) == int(audit["seen"]) < 300
    accepted = [row["image"] for row in labels if row["status"] == "accepted"]
    right = sum(map(is_red, accepted))
    assert len(accepted) == int(audit["accepted"])
    assert right / len(accepted) >= float(audit["precision_low"]) >= 0.8
    assert right / 100 >= float(audit["recall_low"]) >= 0.6
    description = download(study, "description").decode()
    assert f"A model decided {300 - len(seen)} labels" in description
    assert f"are met after {len(seen)} of 300 photos" in description
    assert Learning.objects.count() == 1


def test_pages_keep_coming_while_no_worker_learns():
    work(study := begin(130), is_red)
    assert Counter(row["decided_by"] for row in table(study)) == {"people": 130}
    assert "Every photo was judged by eye (130 of 130 photos)" in standing(study).verdict


def test_closing_early_claims_no_target_and_the_export_waits_for_no_worker():
    page = assignments.resume(newcomer(study := begin(precision=0.99, recall=0.99)))
    assignments.submit(page, [is_red(Item.objects.get(pk=item).name) for item in page.order])
    lifecycle.close_study(study)
    assert not standing(study).is_met
    assert [table(study, "audit")[-1][column] for column in ("seen", "met")] == ["40", "0"]
    assert (
        "99% precision and 99% recall were not proven, with 40 of 300"
        in download(study, "description").decode()
    )


def test_higher_targets_reopen_a_study_that_closed_itself_but_not_one_that_an_admin_closed():
    label_all(study := begin())
    set_targets(study, 1, 1)
    work_off(study)
    assert study.status == "open"
    set_targets(study, 0.5, 0.5)
    work_off(study)
    assert study.status == "closed"
    lifecycle.open_study(study)
    lifecycle.close_study(study)
    set_targets(study, 1, 1)
    work_off(study)
    assert study.status == "closed"


def test_excluding_the_only_rater_takes_back_the_proof():
    rater = label_all(study := begin())
    quality.set_excluded(rater, True, "Careless")
    work_off(study)
    assert (study.status, standing(study).audit.seen) == ("open", 0)
    assert {row["decided_by"] for row in table(study)} == {"model"}
    label_all(study)
    assert standing(study).is_met


def test_an_admin_overrules_a_photo_that_nobody_saw_and_undoes_it():
    label_all(study := begin())
    seen, name = (
        standing(study).audit.seen,
        next(r for r in table(study) if r["votes"] == "0")["image"],
    )
    for ruling, who, more in ((True, "admin", 1), (None, "model", 0)):
        overrule(study.items.get(name=name), ruling)
        assert next(row for row in table(study) if row["image"] == name)["decided_by"] == who
        assert standing(study).audit.seen == seen + more


def test_a_crowd_settles_each_photo_that_it_begins():
    study = begin(quota=9)
    pages = [assignments.resume(newcomer(study)) for _ in range(3)]
    assert set(pages[0].order) == set(pages[2].order)
    while any(pages):
        pages = [page and send(page) for page in pages]
    assert Study.objects.get().status == "closed"
    assert {row["votes"] for row in table(study) if row["decided_by"] == "model"} == {"0"}
    assert Counter(row["votes"] for row in table(study)).most_common(1)[0][0] in ("0", "3")
    assert standing(study).is_met


def test_a_lone_rater_finishes_a_crowds_study_which_then_waits_for_company():
    label_all(study := begin(quota=9))
    assert (study.status, standing(study).is_met) == ("open", True)
    seen, page = voted_on(study), assignments.resume(newcomer(study))
    assert set(study.items.filter(pk__in=page.order).values_list("name", flat=True)) <= seen
    send(page)
    assert not standing(study).is_met
    assert f"{len(seen)} photos wait for more raters" in standing(study).verdict


@pytest.mark.parametrize("answer", [0, 1])
def test_nothing_or_everything_may_belong(answer):
    label_all(study := begin(90), lambda name: answer)
    assert {row["label"] for row in table(study)} == {str(answer)}
    assert (study.status, standing(study).is_met) == ("closed", True)


def test_each_category_has_its_own_model_and_audit():
    make_pool(5, "few")
    label_all(study := begin(90))
    last = {row["category"]: row for row in table(study, "audit")}
    assert [last["few"][column] for column in ("seen", "accepted", "met")] == ["5", "2", "1"]
    assert (last["red"]["met"], len(table(study)), study.status) == ("1", 95, "closed")


def test_a_drafts_known_answers_teach_and_its_withdrawn_photos_are_left_out():
    make_pool(30)
    study = create_from_options("Draft", "cleanup", take="pool", quota=1)
    work_off()
    known, out = study.items[:2]
    set_known_answer(known, "good")
    withdraw(out, True)
    lifecycle.open_study(study)
    work_off()
    assert standing(study).audit.seen == 1
    page = assignments.resume(newcomer(study))
    assert known.pk in set(page.order) - set(page.task.suggested)
    assert out.pk not in page.order
    send(page)
    deciders = {row["image"]: row["decided_by"] for row in table(study)}
    assert (len(deciders), deciders[known.name]) == (29, "admin")


def test_a_photo_that_failed_to_load_comes_once_more():
    page = assignments.resume(newcomer(begin(5)))
    again = assignments.submit(page, [None, 0, 0, 0, 0])
    assert again.order == page.order[:1]
    assert assignments.submit(again, [None]) is None


def test_no_photo_that_arrived_ticked_is_in_the_audit():
    label_all(study := begin())
    ids = list(study.items.values_list("pk", flat=True))
    audits = (Audit.load(saved) for saved in study.pools.get().state.values())
    drawn = {ids[row] for audit in audits for row in audit.rows}
    ticked = {item for task in study.tasks.all() for item in task.suggested}
    assert drawn
    assert ticked
    assert not drawn & ticked


@pytest.mark.parametrize("size", [30, 300])
def test_photos_that_wait_for_votes_keep_the_labels_that_the_audit_describes(size, admin_client):
    label_all(study := begin(size, quota=9))
    send(assignments.resume(newcomer(study)), lambda name: is_red(name) ^ name.endswith("7.jpg"))
    labels, audit, files = table(study), standing(study).audit, unzipped(study, "imagefolder")
    count = Counter(row["status"] for row in labels)
    assert count == {"accepted": audit.accepted, "rejected": size - audit.accepted}
    assert sum(path.endswith(".jpg") for path in files) == audit.accepted
    assert not json.loads(files["audit.json"])[0]["proven"]
    assert audit.unsettled == sum(row["votes"] != "0" for row in labels)
    assert f"{audit.unsettled} labels are provisional" in download(study, "description").decode()
    counts = admin_client.get(f"/studies/{study.pk}/results/").context["counts"]
    assert (counts["accepted"], counts["open"]) == (audit.accepted, audit.unsettled)


@pytest.mark.parametrize("platform", ["prolific", "connect"])
def test_a_paid_study_never_reopens_itself(platform):
    label_all(study := begin(30))
    Study.objects.update(recruiting=platform)
    quality.set_excluded(study.raters.get(), True, "Careless")
    work_off(study)
    assert (study.status, standing(study).is_met) == ("closed", False)


def test_a_box_study_takes_the_models_labels_only_once_they_are_proven():
    def to_box(name):
        boxes = create_from_options(name, "boxes", accepted_in=study.name, photos=300)
        return set(boxes.items.values_list("name", flat=True))

    def accepted(*deciders):
        return {
            r["image"] for r in table(study) if r["label"] == "1" and r["decided_by"] in deciders
        }

    study = begin(precision=0.99, recall=0.99)
    with pytest.raises(UserError, match="no photo to draw on"):
        to_box("None")
    page = send(assignments.resume(newcomer(study)))
    assert accepted("model")
    assert to_box("Ticked") == accepted("people")
    set_targets(study, 0.5, 0.5)
    while page:
        page = send(page)
    assert accepted("model")
    assert to_box("Proven") == accepted("people", "model")


@pytest.mark.parametrize("simulated", [0, 1])
def test_the_labels_say_whether_the_raters_were_simulated(simulated):
    label_all(study := begin(5))
    Study.objects.update(simulated=simulated)
    assert {row["simulated"] for row in table(study)} == {str(simulated)}
