from io import StringIO

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.urls import reverse

from pipeline.errors import UserError
from pipeline.models import Box, CompositionVersion, Image, Retraining
from pipeline.runs import find_methods, launch_runs
from pipeline.storage.photos import original_name, save_original
from pipeline.training.composition import launch_retraining
from tests.support import drawn, make_category, work_off

pytestmark = pytest.mark.django_db
LEFT = {"x0": 0, "y0": 0.1, "x1": 0.45, "y1": 0.9}  # Nowhere that the shipped model would look.


def box(images, subject="object", edges=LEFT):
    Box.objects.bulk_create(
        Box(image=image, subject=subject, origin="imported", **edges) for image in images
    )


@pytest.fixture
def tulips():
    category = make_category("tulip")
    box(Image.objects.order_by("pk")[:24])
    return category


@pytest.fixture
def retrained(tulips):
    job = launch_retraining()
    work_off(job)
    assert job.status == "done", job.error
    return job


def test_a_new_version_learns_the_boxes_and_is_tested_on_other_photos(retrained):
    tested = {image["name"] for image in retrained.testing}
    assert (len(retrained.version.fitted_on), len(tested)) == (18, 6)
    assert not tested & retrained.version.fitted_on
    assert retrained.comparison["new"]["mean"] > 0.7 > retrained.comparison["baseline"]["mean"]
    assert CompositionVersion.current() == retrained.baseline


def test_the_next_comparison_avoids_what_the_version_in_use_was_fitted_on(retrained):
    retrained.version.choose()
    box(Image.objects.filter(boxes=None))
    tested = {image["name"] for image in launch_retraining().testing}
    assert len(tested) == 7
    assert not tested & retrained.version.fitted_on


def test_sky_boxes_change_the_model_even_on_photos_without_an_object(retrained):
    box(Image.objects.filter(boxes=None), "sky", {"x0": 0, "y0": 0, "x1": 1, "y1": 0.3})
    job = launch_retraining()
    work_off(job)
    assert len(job.version.fitted_on) == 24
    assert (job.version.model.factors != retrained.version.model.factors).any()


def test_a_run_keeps_the_version_that_it_was_launched_with(tulips, retrained, admin_client):
    [before] = launch_runs([tulips], find_methods(["full"]))
    admin_client.post(reverse("pipeline:choose-model", args=[retrained.version.pk]))
    [after] = launch_runs([tulips], find_methods(["full"]))
    work_off(before, after)
    assert (before.version, after.version) == (retrained.baseline.label, retrained.version.label)
    assert max(pick.x1 for pick in after.picks()) < min(pick.x1 for pick in before.picks())


def test_an_admin_retrains_from_the_page_and_sees_figures_and_pictures(tulips, admin_client):
    url = admin_client.post(reverse("pipeline:retrain")).url
    assert admin_client.post(reverse("pipeline:retrain")).url == url
    assert "Fit and compare" in admin_client.get(url).text
    work_off()
    page = admin_client.get(url).text
    assert "match people’s better" in page
    assert page.count('class="box"') == 3 * 6
    assert url in admin_client.get(reverse("pipeline:models")).text


def test_researchers_may_look_but_not_retrain_or_choose(researcher_client):
    assert "In use" in researcher_client.get(reverse("pipeline:models")).text
    choose = reverse("pipeline:choose-model", args=[CompositionVersion.current().pk])
    for url in (choose, reverse("pipeline:retrain")):
        assert researcher_client.post(url).status_code == 403


def test_too_few_boxes_are_refused_with_the_number_needed(admin_client):
    page = admin_client.post(reverse("pipeline:retrain"), follow=True).text
    assert "needs 20 photos with a box round the object, and has 0" in page
    assert not Retraining.objects.exists()


def test_damaged_photos_that_leave_too_few_fail_with_a_sentence(tulips):
    job = launch_retraining()
    for image in Image.objects.filter(pk__in=[image["image"] for image in job.testing]):
        default_storage.delete(original_name(image.sha256))
        save_original(image.sha256, b"not a photo")
    work_off(job)
    assert "damaged or deleted" in job.error


@pytest.fixture
def table(tmp_path):
    for name, data in drawn("tulip", 30):
        (tmp_path / name).write_bytes(data)
    rows = [f"{name},0,0.1,0.45,0.9," for name, _ in drawn("tulip", 30)]
    (tmp_path / "boxes.csv").write_text("\n".join(["file,x0,y0,x1,y1,subject", *rows, ""]))
    return tmp_path / "boxes.csv"


def refit(*arguments):
    out = StringIO()
    call_command("refit", *map(str, arguments), stdout=out, stderr=StringIO())
    return out.getvalue().splitlines()


def test_refitting_a_table_twice_gives_one_version_and_scores_the_rest(table, tmp_path):
    refit(table, "--first", 20, "--bins", 6)
    assert CompositionVersion.current().origin == "shipped"
    lines = refit(table, "--first", 20, "--bins", 6, "--use", "--output", tmp_path / "model.npz")
    version = CompositionVersion.current()
    assert (CompositionVersion.objects.count(), version.origin) == (2, "table")
    assert (tmp_path / "model.npz").read_bytes() == bytes(version.arrays)
    assert version.model.bins == 6
    assert lines[3] == "one constant box,10,1.000,1.000"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("tulip-001.jpg,0,0,1,1,cloud", "object or sky"),
        ("lost.jpg,0,0,1,1,", "no file “lost.jpg”"),
        ("boxes.csv,0,0,1,1,", "not a photo"),
    ],
)
def test_a_bad_row_is_refused_by_line_and_cause(table, row, cause):
    table.write_text(table.read_text() + row)
    with pytest.raises(UserError, match=f"Line 32 of boxes.csv.*{cause}"):
        refit(table)


def test_refit_reads_its_table_in_the_encoding_that_is_named(tmp_path):
    [(_, photo)] = drawn("tulip", 1)
    (tmp_path / "rosé.jpg").write_bytes(photo)
    table = tmp_path / "boxes.csv"
    table.write_bytes("file,x0,y0,x1,y1\nrosé.jpg,0,0.1,0.45,0.9\n".encode("cp1252"))
    with pytest.raises(UserError, match="round the object, not 1;"):
        refit(table, "--encoding", "windows-1252")
