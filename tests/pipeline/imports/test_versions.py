"""An upload of picks is a version: whole, dated, and with its own names."""

import csv
from io import BytesIO

import pytest
from django.urls import reverse
from PIL import Image as Pillow

from evaluation.studies.arms import available_arms
from evaluation.studies.options import create_from_options
from iconic_site.deletion.launch import launch_deletion
from pipeline import exports
from pipeline.categories.kept_out import let_in
from pipeline.errors import UserError
from pipeline.imports.picks_job import launch_picks_upload
from pipeline.models import Category, Image, KeptOut, Photo, Run
from pipeline.vision.fingerprint import fingerprinted
from tests.importing import upload_file, zipped
from tests.support import drawn, make_category, make_run, work_off

pytestmark = pytest.mark.django_db
A, B, C, D, E = PHOTOS = [data for _, data in drawn("balloon", 5)]


def upload(files, name="picks.zip"):
    work_off(job := launch_picks_upload(BytesIO(zipped(files)), name))
    assert job.error == ""
    return " ".join(job.summary)


def numbered(*photos, method="ours", category="fox"):
    rows = [f"{category},{method},{number}.jpg" for number in range(1, len(photos) + 1)]
    files = {f"{number}.jpg": data for number, data in enumerate(photos, 1)}
    return files | {"picks.csv": "\n".join(["category,method,file", *rows])}


def exported():
    return list(csv.DictReader("".join(exports.named_export("picks").table().csv()).splitlines()))


def upload_rows(rows, columns):
    lines = [",".join(columns), *(",".join(f'"{row[c]}"' for c in columns) for row in rows)]
    return upload_file(BytesIO("\n".join(lines).encode()), "edited.csv")


def sizes(run):
    return [pick.photo.image.size for pick in run.picks()]


def test_a_methods_name_stands_for_its_latest_upload_alone(admin_client):
    upload({f"ours/{name}/1.jpg": A for name in ("cat", "dog", "fox")}, "monday.zip")
    said = upload({"ours/fox/1.jpg": B}, "tuesday.zip")
    assert "now has no picks for “cat” and “dog”" in said
    first, second = (Run.objects.order_by(order).first().version for order in ("pk", "-pk"))
    assert {label: len(runs) for label, runs in available_arms().items()} == {
        "ours": 1,
        f"ours (version={first})": 3,
        f"ours (version={second})": 1,
    }
    assert [(row["category"], row["version"]) for row in exported()] == [("fox", second)]
    assert first.startswith(f"monday.zip, {Run.objects.first().created:%Y-%m-%d}")
    assert f"ours: {first}, 3 categories" in admin_client.get(reverse("evaluation:new")).text
    with pytest.raises(UserError, match=r"tuesday\.zip.* has no picks for “cat”"):
        create_from_options("mixed", categories=list(Category.objects.all()), methods=["ours"])


def test_deleting_an_upload_brings_the_one_before_it_forward():
    upload({"ours/cat/1.jpg": A, "ours/fox/1.jpg": A})
    upload({"ours/fox/1.jpg": B})
    work_off(launch_deletion(Run.objects.latest("pk")))
    assert len(available_arms()["ours"]) == 2


@pytest.mark.parametrize("method", ["ours", "edited"])
@pytest.mark.parametrize("columns", [("category", "method", "source"), exports.PICK_COLUMNS])
def test_photos_keep_the_names_that_they_had_in_their_upload(method, columns):
    upload(numbered(A, B, C))
    upload(numbered(D, A, E))
    names = ["1.jpg", "2.jpg", "3.jpg"]
    assert [row["source"] for row in exported()] == names
    for kind in ("rating", "ranking", "cleanup"):
        items = create_from_options(kind, kind).items
        assert [(item.name, item.image.size) for item in items] == [
            *zip(names, map(len, (D, A, E)), strict=True)
        ]
    (run,) = upload_rows([row | {"method": method} for row in exported()], columns)
    assert sizes(run) == [len(D), len(A), len(E)]


def test_a_name_that_two_photos_of_a_pool_share_is_refused_unless_its_hash_is_given():
    tulip = make_category("tulip", 2)
    tulip.photos.update(source="1.jpg")
    run = make_run(tulip, "random", tulip.pool().reverse())
    with pytest.raises(UserError, match=r"Line 2 .* more than one photo of “tulip”"):
        upload_rows(exported(), ("category", "method", "source"))
    assert sizes(*upload_rows(exported(), exports.PICK_COLUMNS)) == sizes(run)


def test_the_same_upload_again_adds_nothing_unless_another_came_between():
    upload(numbered(A, B))
    assert "nothing was added" in upload(numbered(A, B), "copy.zip")
    assert Run.objects.count() == 1
    upload(numbered(B, A))
    upload(numbered(A, B))
    assert len(set(Run.objects.values_list("version"))) == 3
    assert sizes(Run.objects.current().get()) == [len(A), len(B)]


def test_a_method_has_one_spelling_and_never_a_built_in_ones():
    for method, photo in zip(("ours", "Ours", "Random", "RANDOM"), PHOTOS, strict=False):
        upload(numbered(photo, method=method))
    assert {run.method for run in Run.objects.all()} == {"ours", "Random (uploaded)"}
    assert create_from_options("any case", methods=["OURS"]).arms.get().label == "ours"


def test_a_users_photos_do_not_join_the_drawn_sample():
    make_category("toadstool", 2)
    Category.objects.update(is_sample=True)
    upload({"ours/Toadstool/1.jpg": A})
    assert Run.objects.get().category == Category.objects.get(name="toadstool", is_sample=False)
    assert Category.objects.get(name="toadstool (sample)").photos.count() == 2


def test_picks_from_the_samples_own_photos_stay_with_it():
    sample = make_category("toadstool", 2)
    Category.objects.update(is_sample=True)
    make_run(sample, "random", sample.pool())
    assert upload_rows(exported(), exports.PICK_COLUMNS)[0].category == Category.objects.get()


@pytest.mark.parametrize("everywhere", [False, True])
def test_a_deleted_pick_is_left_out_of_later_uploads_and_named(everywhere):
    upload(numbered(A, B))
    before = exported()
    work_off(launch_deletion(Photo.objects.get(source="1.jpg"), everywhere))
    assert "Left out 1.jpg of “fox”: It was" in upload(numbered(A, B, C))
    assert (sizes(Run.objects.current().get()), Image.objects.count()) == ([len(B), len(C)], 2)
    assert sizes(*upload_rows(before, exports.PICK_COLUMNS)) == [len(B)]


@pytest.mark.parametrize("length", [120, 400])
def test_settings_that_differ_only_at_the_end_of_a_long_label_stay_apart(length):
    tulip = make_category("tulip", 3)
    for words, seed in (("a" * length, 0), ("a" * length, 1), ("b", 0)):
        run = make_run(tulip, "random", tulip.pool()[seed:])
        Run.objects.filter(pk=run.pk).update(parameters={"words": words}, seed=seed)
    labels = list(available_arms())[1:]
    study = create_from_options("all", methods=labels)
    assert [arm.picks.count() for arm in study.arms.all()] == [3, 2, 3]


def test_a_pick_that_is_let_in_again_comes_back_with_the_same_upload():
    upload(numbered(A, B))
    work_off(launch_deletion(Photo.objects.get(source="1.jpg")))
    let_in(KeptOut.objects.all())
    upload(numbered(A, B))
    assert sizes(Run.objects.current().get()) == [len(A), len(B)]


def test_a_photo_of_the_pool_is_never_kept_out_as_the_copy_of_a_deleted_pick():
    make_category("fox", 1, scene="balloon")
    Image.objects.update(fingerprint=fingerprinted(A).picture.tobytes())
    Pillow.open(BytesIO(A)).reduce(2).save(small := BytesIO(), "JPEG")
    upload(numbered(small.getvalue()))
    work_off(launch_deletion(Photo.objects.get(pooled=False)))
    assert "Left out" not in upload(numbered(A))


def test_a_study_form_that_was_left_open_takes_no_upload_that_it_did_not_show(admin_client):
    upload(numbered(A))
    upload(numbered(B))
    form = admin_client.get(page := reverse("evaluation:new")).context["material"]
    assert str(form["methods"]).count("checkbox") == 3  # with the shortlist
    sent = {"name": "s", "quota": 2, "recruiting": "open", "methods": "ours"}
    sent |= {
        "categories": Category.objects.get().pk,
        "latest_upload": form["latest_upload"].value(),
    }
    upload(numbered(C))
    refused = admin_client.post(page, sent)
    assert "uploaded again since" in refused.text
    sent["latest_upload"] = refused.context["material"]["latest_upload"].value()
    assert admin_client.post(page, sent).status_code == 302


def test_a_queued_upload_follows_a_rename():
    fox = Category.objects.create(name="fox")
    job = launch_picks_upload(BytesIO(zipped(numbered(A))), "picks.zip")
    Category.objects.update(name="vixen")
    work_off(job)
    assert job.runs.get().category == fox
