"""Imports as the first release recorded them."""

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from pipeline.models import Import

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
