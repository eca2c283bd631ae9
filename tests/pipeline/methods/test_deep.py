import shutil

import numpy as np
import pytest
from django.core.management import call_command

from pipeline.errors import UserError
from pipeline.jobs import execution
from pipeline.methods import METHODS
from pipeline.models import Chunk, Image, Measurement
from pipeline.runs import launch_runs
from tests.deep_support import block, tiny_deep, write_boxes, write_weights
from tests.support import make_category, work_off

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _tiny(settings):
    settings.DEEP_WEIGHTS, settings.DEEP_MODEL = tiny_deep()


def launch(category, method="deep", **parameters):
    return launch_runs([category], [METHODS[method]], parameters={method: parameters})[0]


def finished(category, method="deep", **parameters):
    work_off(run := launch(category, method, **parameters))
    return run


def test_a_run_ranks_and_boxes_the_pool_and_shows_ten_picks(admin_client):
    run = finished(make_category("tulip", 45))
    assert run.picks().count() == 10
    assert run.layouts.filter(x0__isnull=False, score__isnull=False).count() == 45
    assert run.counts["kept"] == 40
    assert "What the pool is about" in admin_client.get(run.get_absolute_url()).text


def test_an_unseen_category_gets_large_picks_whatever_the_workers(site, tmp_path):
    rng, folder = np.random.default_rng(1), tmp_path / "green"
    folder.mkdir()
    for number in range(48):
        on_topic, large = number % 2 == 0, number % 4 < 2
        colour = (30, 200, 30) if on_topic else [(230, 30, 30), (30, 30, 230)][number % 3 > 0]
        name = f"{'good' if on_topic and large else 'bad'}{number}.png"
        if on_topic or number % 3 == 0 or not large:
            block(colour, large, rng)[0].save(folder / name)
    weights, model = tiny_deep()
    site.environment |= {"ICONIC_DEEP_WEIGHTS": str(weights), "ICONIC_DEEP_MODEL": str(model)}
    site.run("add", folder)
    shutil.copytree(site.folder, twin := tmp_path / "twin")

    exports = []
    for workers, data in enumerate([site.folder, twin], 1):
        site.environment["ICONIC_DATA_DIR"] = str(data)
        site.run("run", "--method=deep", "--set=picks=4", f"--workers={workers}")
        exports.append(site.run("export", "picks").stdout)
    assert exports[0] == exports[1]
    assert exports[0].count(",good") == 4


def test_a_second_run_measures_nothing_and_picks_the_same():
    category = make_category("tulip", 12)
    first, measured = finished(category), Measurement.objects.count()
    second = finished(category)
    assert Measurement.objects.count() == measured
    assert [pick.photo for pick in second.picks()] == [pick.photo for pick in first.picks()]


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_tiny_pool_is_all_picked_with_a_note(count):
    run = finished(make_category("tulip", count))
    assert run.picks().count() == count
    assert "too small" in run.notes[0]


def test_a_photo_set_aside_after_the_shortlist_is_left_out():
    run = launch(make_category("tulip", 12), picks=12)
    while (chunk := Chunk.objects.filter(status="waiting").earliest("pk")).stage < 3:
        execution.perform(chunk.pk, "test")
    Image.objects.filter(pk=Image.objects.earliest("pk").pk).update(fault="It is damaged.")
    work_off(run)
    assert run.picks().count() == run.layouts.count() == 11


def test_without_weights_deep_fails_with_advice_and_others_carry_on(settings, tmp_path):
    settings.DEEP_WEIGHTS, category = tmp_path, make_category("tulip", 12)
    deep, other = launch(category), finished(category, "random")
    deep.refresh_from_db()
    assert (deep.status, other.status) == ("failed", "done")
    assert "set ICONIC_DEEP_WEIGHTS" in deep.error


@pytest.mark.parametrize("options", [{"seed": 1}, {"width": 128}])
def test_another_network_is_refused(settings, tmp_path, options):
    settings.DEEP_WEIGHTS = write_weights(tmp_path, **options).parent
    assert "is not the network" in finished(make_category("tulip", 1)).error


def test_a_file_that_is_no_model_is_refused(settings, tmp_path):
    settings.DEEP_MODEL = tmp_path / "notes.txt"
    settings.DEEP_MODEL.write_text("hello")
    assert "is not a model for deep" in finished(make_category("tulip", 1)).error


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("red0.png,red,0,0,1,1,0", "add photos"),
        ("gone.png,red,0,0,1,1,0", "line 8.*no file “gone.png”"),
        ("red0.png,red,0,0,12,10,0", "line 8.*fractions"),
        ("red0.png,red,0,0,1,1,maybe", "line 8.*truncated"),
    ],
)
def test_refitting_names_what_is_wrong_with_a_table(tmp_path, row, cause):
    table = write_boxes(tmp_path, each=2)
    table.write_text(f"{table.read_text()}\n{row}")
    with pytest.raises(UserError, match=f"(?i){cause}"):
        call_command("refit-deep", table, "--output", tmp_path / "model.npz")
