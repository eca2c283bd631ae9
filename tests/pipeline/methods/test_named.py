"""`named` on both networks' real weights, and drawn scenes."""

from io import BytesIO
from random import Random

import numpy as np
import pytest
from django.core.management import call_command
from PIL import ImageDraw

from pipeline.jobs import execution
from pipeline.methods import METHODS
from pipeline.methods.named.looks import LOOK
from pipeline.models import Chunk, Image, Measurement, Run
from pipeline.runs import launch_runs
from pipeline.sources.sample import SUBJECTS
from pipeline.sources.sample.backdrops import landscape
from pipeline.sources.sample.pen import Pen
from pipeline.vision.overlap import iou
from tests.support import category_of, make_category, make_run, work_off

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("real_weights")]


def scene(number, *things):
    """Each thing is (its subject, its centre as x + iy, its height), in fractions of the photo."""
    rng, file = Random(number), BytesIO()
    picture = landscape((320, 320), SUBJECTS[things[0][0]].terrain, 0.7, rng)
    pen = Pen(ImageDraw.Draw(picture, "RGBA"), unit=320)
    for subject, centre, size in things:
        SUBJECTS[subject].draw(pen.at(centre, size, 0, False), rng)
    picture.save(file, "JPEG", quality=90)
    return file.getvalue()


def pool(name):
    """Mostly large sailboats, with three large balloons and three small ones."""
    kinds = {
        "boat": (8, ("sailboat", 0.5 + 0.5j, 0.8)),
        "small": (3, ("balloon", 0.2 + 0.25j, 0.3)),
        "large": (3, ("balloon", 0.5 + 0.5j, 0.8)),
    }
    files = [
        (f"{kind}-{number}", scene(f"{kind} {number}", thing))
        for kind, (count, thing) in kinds.items()
        for number in range(count)
    ]
    return category_of(name, files)


def launch(category, **parameters):
    return launch_runs([category], [METHODS["named"]], parameters={"named": parameters})[0]


def finished(category, **parameters):
    work_off(run := launch(category, **parameters))
    assert run.error == ""
    return run


def picked(run):
    return [pick.photo.source.partition("-")[0] for pick in run.picks()]


def test_the_name_decides_in_any_language_and_photos_are_looked_at_once(admin_client):
    run = finished(pool("hot air balloon"), picks=3, variety=0)
    assert (picked(run), run.notes) == (["large"] * 3, [])
    page = admin_client.get(run.get_absolute_url()).text
    assert "Every photo was compared with these words" in page

    looks = Measurement.objects.filter(key=LOOK.key)
    made = set(looks.values_list("pk"))
    assert picked(finished(pool("熱気球"), picks=3, variety=0)) == ["large"] * 3
    assert picked(finished(pool("Segelboot"), picks=3)) == ["boat"] * 3
    assert (len(made), set(looks.values_list("pk"))) == (14, made)

    short = finished(run.category)
    assert sorted(picked(short)) == ["large"] * 3 + ["small"] * 3
    assert short.notes[-1] == "No other photo seems to show “hot air balloon”, hence 6 picks."


def test_a_name_that_no_photo_shows_gets_no_picks_until_it_is_described():
    for name in ("giraffe", "batch 17"):
        run = finished(category := pool(name))
        assert picked(run) == []
        assert f"No photo seems to show “{name}”, so there are no picks." in run.notes[0]
        assert ("mean nothing" in run.notes[0]) == (name == "batch 17")

    category.description = "A hot air balloon in the sky"
    category.save()
    run = launch(category, picks=3, variety=0)
    category.description = "A sailboat"  # too late for that run
    category.save()
    work_off(run)
    assert picked(run) == ["large"] * 3


def test_the_box_is_round_the_named_thing():
    files = [("both", scene(0, ("lighthouse", 0.25 + 0.5j, 0.8), ("balloon", 0.75 + 0.3j, 0.45)))]
    boxes = {"lighthouse": [0.05, 0.1, 0.45, 0.9], "hot air balloon": [0.58, 0.07, 0.92, 0.53]}
    for name, box in boxes.items():
        [pick] = finished(category_of(name, files)).picks()
        assert iou(np.array(pick.box), np.array(box)) > 1 / 3


def test_a_larger_pool_is_looked_at_in_part_whatever_the_cache_holds():
    category = pool("hot air balloon")
    first = finished(category, looks=9, picks=2)
    assert Measurement.objects.filter(key=LOOK.key).count() == first.details["looks"] == 9
    assert first.layouts.count() == 14
    finished(category)
    again = finished(category, looks=9, picks=2)
    assert list(again.layouts.values_list("photo", "score")) == list(
        first.layouts.values_list("photo", "score")
    )


def test_photos_set_aside_between_rounds_are_left_out():
    run = launch(pool("sailboat"), looks=9, picks=2)
    while (chunk := Chunk.objects.filter(status="waiting").earliest("pk")).stage < 7:
        execution.perform(chunk.pk, "test")
    looked_at = Measurement.objects.filter(key=LOOK.key).values_list("image", flat=True)
    Image.objects.filter(pk__in=list(looked_at[:2])).update(fault="It is damaged.")
    work_off(run)
    assert (picked(run), run.layouts.count()) == (["boat"] * 2, 12)


def test_without_its_weights_it_fails_with_advice(settings, tmp_path):
    settings.NAMED_WEIGHTS = tmp_path
    work_off(run := launch(pool("sailboat")))
    assert "set ICONIC_NAMED_WEIGHTS" in run.error


@pytest.mark.django_db(transaction=True)
def test_an_older_upload_called_named_does_not_pass_for_the_method():
    category = make_category("tulip", 2)
    upload = make_run(category, "Named", category.pool())
    Run.objects.update(is_uploaded=True)
    call_command("migrate", "pipeline", "0018", verbosity=0)
    call_command("migrate", verbosity=0)
    upload.refresh_from_db()
    assert upload.method == "Named (uploaded)"
