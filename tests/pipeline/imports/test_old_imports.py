"""Imports as the first release recorded them."""

from functools import partial

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from pipeline.models import DeletedRun, Import, KeptOut, Run
from tests.importing import add, pools, reasons, write
from tests.mock_web import picture

SEARCH = {"words": "fox", "wanted": 7, "any_licence": True, "key": "secret"}


@pytest.fixture
def first_release(transactional_db):
    call_command("migrate", "pipeline", "0001", verbosity=0)
    yield MigrationLoader(connection).project_state(("pipeline", "0001_initial")).apps
    call_command("migrate", verbosity=0)


def test_options_become_fields_and_names_are_tied_to_their_categories(first_release):
    imports, categories = (first_release.get_model("pipeline", m) for m in ("Import", "Category"))
    fox = categories.objects.create(name="fox").pk
    drawn = categories.objects.create(name="fox (sample)", is_sample=True).pk
    create = imports.objects.create
    create(token="search", category="fox", options={"service": "flickr", "search": SEARCH})
    create(token="upload", options={"batches": 3}, counts={"fox": {"added": 1}, "gone": {}})
    listed = create(token="listed", options={"path": "/a%20b", "roots": ["/"]})
    listed.arrivals.create(category="fox", position=1)
    sent = {"path": "/c", "roots": None, "sent": True}
    create(token="sample", is_sample=True, options=sent, counts={"fox": {"added": 1}})

    call_command("migrate", verbosity=0)
    search, upload, listed, sample = Import.objects.order_by("pk")
    assert (search.service, search.words, search.wanted) == ("flickr", "fox", 7)
    assert (search.any_licence, search.api_key, upload.batches) == (True, "secret", 3)
    assert (listed.path, listed.roots, listed.files_sent) == ("/a%20b", ["/"], False)
    assert (sample.roots, sample.files_sent, sample.category_ids) == (None, True, {"fox": drawn})
    assert search.category_ids == upload.category_ids == listed.category_ids == {"fox": fox}


def test_the_first_releases_names_uploads_and_deletions_carry_over(first_release, tmp_path):
    call_command("migrate", "iconic_site", "0001", verbosity=0)
    old = MigrationLoader(connection).project_state(("iconic_site", "0001_initial")).apps
    categories = old.get_model("pipeline", "Category").objects
    _, twin = (categories.create(name=name) for name in ("red fox", "red  fox"))
    twin.runs.create(method="ours", version="upload 0a1b2c3d", status="done")
    delete = partial(old.get_model("iconic_site", "Deletion").objects.create, status="done")
    delete(target="photo", target_id=1, title="the photo “a.jpg” of red fox", everywhere=True)
    delete(target="run", target_id=1, title="run 1, shape on red fox")
    gone = {"dog": {"added": 1}}
    imports = old.get_model("pipeline", "Import").objects
    imports.create(
        token="t", origin="path", status="done", counts=gone, options={"path": str(tmp_path)}
    )

    call_command("migrate", verbosity=0)
    assert Run.objects.get(is_uploaded=True).category.name == "red fox (2)"
    assert DeletedRun.objects.get(category__name="red fox").method == "shape"
    job = add(write(tmp_path, {"a.jpg": picture(1), "b.jpg": picture(2)}), "red fox")
    assert "It was erased" in reasons(job)["a.jpg"]
    assert pools()["red fox"] == ["b.jpg"]
    assert KeptOut.objects.get().category is None
    job = add(write(tmp_path, {"dog/c.jpg": picture(3)}), again=True)
    assert "category was deleted" in reasons(job)["dog/c.jpg"]
