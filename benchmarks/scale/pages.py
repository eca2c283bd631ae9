"""Print, as JSON, each staff page's seconds and queries on the site in ICONIC_DATA_DIR."""

import json
import os
import time
from collections.abc import Iterator

import django
from django.apps import apps
from django.contrib.auth import get_user_model
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

LAST = "?page=1000000"  # any page past the end is the last
VISITS = 3


def addresses() -> Iterator[tuple[str, str]]:
    """Name each page of the largest category. A name may stand for several addresses."""
    from evaluation.kinds import KINDS
    from pipeline.models import Category, Import

    category = Category.objects.latest("pool_size")
    full, typical = (category.runs.filter(method=name).latest("pk") for name in ("full", "typical"))
    here, run = category.get_absolute_url(), full.get_absolute_url()
    added = Import.objects.filter(category=category.name).earliest("pk").get_absolute_url()
    pages = {
        "Home": ["/"],
        "Category": [here, f"{here}edit/"],
        "Pool, first and last": [f"{here}pool/", f"{here}pool/{LAST}"],
        "Photo": [category.pool().last().get_absolute_url()],
        "Runs, launching and models": ["/runs/", "/runs/new/", "/models/"],
        "Run of `full`, and a cluster": [run, f"{run}clusters/1/", f"{run}photos/dropped/"],
        "Run of `typical`": [f"{typical.get_absolute_url()}?regions"],
        "Ranking, first and last": [f"{run}photos/ranking/", f"{run}photos/ranking/{LAST}"],
        "Adding, and an import": ["/add/", f"{added}arrivals/", added, f"{added}{LAST}&show=added"],
        "Before deleting": [f"{here}delete/", f"{run}delete/"],
        "New study, of each kind": [f"/studies/new/?kind={kind}&run={full.pk}" for kind in KINDS],
        "Django admin's lists, first and last": admin_lists(),
    }
    return ((name, address) for name, group in pages.items() for address in group)


def admin_lists() -> Iterator[str]:
    for model in apps.get_app_config("pipeline").get_models():
        address = f"/admin/pipeline/{model._meta.model_name}/"
        yield from (address, f"{address}?p={max(1, -(-model.objects.count() // 100))}")


def visit(client: Client, address: str) -> tuple[float, int]:
    with CaptureQueriesContext(connection) as queries:
        start = time.perf_counter()
        status = client.get(address).status_code
        seconds = time.perf_counter() - start
    if status != 200:
        raise RuntimeError(f"{address} answered {status}")
    return seconds, len(queries)


def main() -> None:
    client = Client(SERVER_NAME="localhost")
    admin, _ = get_user_model().objects.get_or_create(is_staff=True, is_superuser=True)
    client.force_login(admin)
    pages = list(addresses())
    for _, address in pages:  # so that templates are compiled, as in a server that has been up
        visit(client, address)
    visits = [(*page, *max(visit(client, page[1]) for _ in range(VISITS))) for page in pages]
    print(json.dumps(visits))


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "iconic_site.settings"
    django.setup()
    main()
