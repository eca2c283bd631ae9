import pytest
from django.core.management import call_command

from evaluation.models import Study
from evaluation.studies.simulate import simulate
from evaluation.studies.truth import read_truth
from pipeline.errors import UserError
from tests.evaluation.kinds.cleanup.pool.support import (
    begin,
    download,
    is_red,
    picture,
    standing,
    table,
)
from tests.evaluation.kinds.support import add_photo, launch
from tests.support import make_run

pytestmark = pytest.mark.usefixtures("glances")


@pytest.fixture
def truth(tmp_path):
    def write(names, category="Red"):
        lines = ["category,file", *(f"{category},{name}" for name in names), "cow,blue/1.jpg"]
        (tmp_path / "truth.csv").write_text("\n".join(lines))
        return tmp_path / "truth.csv"

    return write


def reds(size):
    return [f"photos/{picture(number)[0]}" for number in range(0, size, 3)]


def test_a_faultless_rater_drives_a_copy_to_its_end_alike_each_time(truth, capsys):
    original = begin()
    for _ in range(2):
        call_command("study", "simulate", "Labels", "--truth", truth(reds(300)))
    second, first = Study.objects.filter(simulated=True)
    assert standing(first).verdict in capsys.readouterr().err
    assert (first.status, first.raters.count(), standing(first).is_met) == ("closed", 1, True)
    assert all(
        int(row["label"]) == is_red(row["image"]) for row in table(first) if row["votes"] == "1"
    )
    assert table(first) == table(second)
    assert "Simulated raters decided" in download(first, "description").decode()
    assert (original.assignments.count(), standing(original).audit.seen) == (0, 0)


def test_a_crowd_of_three_errs_on_its_share(truth):
    original = begin(quota=3)
    study = simulate(original, truth=read_truth(original, truth(reds(300)), error=0.1))
    wrong = [int(row["clicked"]) != is_red(row["image"]) for row in table(study, "votes")]
    assert sum(wrong) / len(wrong) == pytest.approx(0.1, abs=0.045)
    assert (study.raters.count(), standing(study).is_met) == (3, True)


def test_a_rehearsal_needs_no_table():
    assert standing(simulate(begin(90))).is_met


def test_any_study_of_ticks_can_go_by_a_table(truth):
    photos = [add_photo("red", *picture(number)) for number in range(6)]
    original = launch("cleanup", run=make_run(photos[0].category, "mine", photos).pk)
    study = simulate(original, truth=read_truth(original, truth(reds(6))))
    assert {row["image"] for row in table(study) if row["label"] == "1"} == {
        "red/0.jpg",
        "red/3.jpg",
    }


def test_either_path_may_have_more_folders(truth):
    for number, name in enumerate(["1.jpg", "a/1.jpg", "a/2.jpg", "b/2.jpg", "b/3.jpg"]):
        add_photo("red", name, picture(number)[1])
    study = begin(0)
    found = read_truth(study, truth([r"C:\all\A\1.JPG", "3.jpg", "c/2.jpg"]))
    assert found.photos == {("red", "a/1.jpg"), ("red", "b/3.jpg")}
    assert found.notes[1:] == [
        "1 other row names no photo of the study, such as “c/2.jpg”.",
        "Passed over 1 row of “cow”.",
    ]
    for file, words in [
        (lambda: truth(["2.jpg"]), "several photos are called “2.jpg”"),
        (lambda: truth(["9.jpg"]), "names like “9.jpg”, and the study like “1.jpg”"),
        (lambda: truth(["1.jpg"], "dog"), "no row for “red”; it has “dog” and “cow”"),
    ]:
        with pytest.raises(UserError, match=words):
            read_truth(study, file())


def test_a_crowd_that_errs_too_often_ends_without_a_claim(truth):
    original = begin(90, quota=3, precision=0.999, recall=0.999)
    study = simulate(original, truth=read_truth(original, truth(reds(90)), error=0.3))
    assert [table(study, "audit")[-1][column] for column in ("unseen", "met")] == ["0", "0"]
    assert "the raters disagree too often to prove the targets" in standing(study).verdict


@pytest.mark.parametrize("error", [0, 0.2])
def test_the_command_alone_tells_the_true_figures(truth, capsys, error):
    begin(90)
    call_command("study", "simulate", "Labels", "--truth", truth(reds(90)), "--error", str(error))
    said, study = capsys.readouterr().err, Study.objects.get(simulated=True)
    accepted = [is_red(row["image"]) for row in table(study) if row["status"] == "accepted"]
    right, side = sum(accepted), "below the" if error else "with a"
    share = f"{round(100 * right / len(accepted), 1):g}%"
    assert f"true precision of {share} ({right} of {len(accepted)}, {side} stated bound" in said
    assert f"true recall of {round(100 * right / 30, 1):g}% ({right} of 30," in said
    assert ("One rater's errors cannot be found" in said) == bool(error)
    assert "true precision" not in download(study, "description").decode()
