"""Time searches by words and “more like this” over a large pool.

python -m benchmarks.finding [DATA] [--photos N] [--keep FOLDER]

A few real photos are looked at, and the pool's rows borrow their looks and glances, whole and in
the order in which workers would write them. With DATABASE_URL, it fills that empty database.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import django

from benchmarks.scale.costs import cost
from tests.drivers.site import ROOT, Site

LENDERS, REPEATS = 20, 5
LOOK_BYTES = 12_000  # a look that is shorter is padded to this
ROWS_A_WRITE = 200


def fill(count: int) -> None:
    from django.db import connection, transaction

    from pipeline.imports.rows import NewPhoto
    from pipeline.methods.named.looks import LOOK
    from pipeline.models import Category, Image, Measurement, Photo
    from pipeline.search.likeness import glance_key
    from pipeline.storage.bulk import batched, insert

    values = {
        key: cycle(Measurement.objects.filter(key=key).values_list("value", flat=True))
        for key in (glance_key(), LOOK.key, LOOK.head_key)
    }
    category, lender = Category.objects.create(name="large"), Image.objects.values().first()
    with transaction.atomic():
        copies = (Image(**lender | {"id": None, "sha256": f"{n:064}"}) for n in range(count))
        images = [image.pk for image in Image.objects.bulk_create(copies, batch_size=1000)]
        photos = (NewPhoto(category.pk, pk, f"{pk}.jpg", pk, True) for pk in images)
        insert(Photo, NewPhoto._fields, photos)
        category.recount()
    for keys in ([glance_key()], [LOOK.key, LOOK.head_key]):
        for batch in batched(images, ROWS_A_WRITE):
            with transaction.atomic():
                for key in keys:
                    size = LOOK_BYTES if key == LOOK.key else 0
                    rows = ((pk, key, bytes(next(values[key])).ljust(size)) for pk in batch)
                    insert(Measurement, ["image_id", "key", "value"], rows)
    if connection.vendor == "postgresql":  # as it soon would by itself
        connection.cursor().execute("VACUUM ANALYZE")


def visit(address: str) -> None:
    """Print the wall and CPU seconds of a process's first search, and then of its second."""
    from django.contrib.auth import get_user_model
    from django.test import Client

    client = Client(SERVER_NAME="localhost")
    client.force_login(get_user_model().objects.get_or_create(is_staff=True, is_superuser=True)[0])
    client.get("/runs/")  # a server has loaded its views before it is asked
    times = []
    for _ in range(2):
        wall, cpu = time.perf_counter(), time.process_time()
        page = client.get(address).content.decode()
        times.append([time.perf_counter() - wall, time.process_time() - cpu])
        if 'class="match"' not in page or "left out" in page:
            raise RuntimeError(f"{address} did not search every photo")
    print(json.dumps(times))


def measure(site: Site, data: Path, count: int) -> None:
    from django.db import connection

    from pipeline.models import Category

    site.run("migrate")
    if not Category.objects.filter(name="large").exists():
        with TemporaryDirectory() as folder:
            for file in sorted((data / "photos").iterdir())[:LENDERS]:
                Path(folder, file.name).write_bytes(file.read_bytes())
            site.run("add", folder, "--category=lenders")
        site.run("find", "dog", "--workers=1")
        fill(count)
    large = Category.objects.get(name="large")
    like = f"{large.pool().first().get_absolute_url()}like/"
    pages = {
        "Find page": f"/find/?words=dog&category={large.pk}",
        "Find page, all pools": "/find/?words=dog",
        "More like this": like,
        "More like this, all pools": f"{like}?all",
    }
    print(f"{large.pool_size:,} photos on {connection.display_name}; medians of {REPEATS}.\n")
    print("| What | Seconds | CPU seconds | Memory |\n|---|---|---|---|")
    for name, address in pages.items():
        command = [sys.executable, "-m", "benchmarks.finding", "--visit", address]
        runs = [json.loads(subprocess.check_output(command, cwd=ROOT)) for _ in range(REPEATS)]
        for when, times in zip(("first", "later"), zip(*runs, strict=True), strict=True):
            wall, cpu = map(median, zip(*times, strict=True))
            print(f"| {name}, a process's {when} request | {wall:.2f} | {cpu:.2f} | |")
    for name in ("large", "lenders"):
        command = site.command("find", "dog", "--category", name)
        wall, cpu, memory = map(median, zip(*(cost(command) for _ in range(REPEATS)), strict=True))
        size = Category.objects.get(name=name).pool_size
        print(f"| `iconic find`, {size:,} photos | {wall:.2f} | {cpu:.2f} | {memory:.0f} MB |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--photos", type=int, default=100_000, metavar="N")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a data folder to use again")
    parser.add_argument("--visit", help=argparse.SUPPRESS)
    args = parser.parse_args()
    os.environ |= {"DJANGO_SETTINGS_MODULE": "iconic_site.settings", "OPENBLAS_NUM_THREADS": "1"}
    if args.visit:
        django.setup()
        visit(args.visit)
        return
    with TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)).resolve()
        os.environ["ICONIC_DATA_DIR"] = str(folder)
        django.setup()
        site = Site(folder, DATABASE_URL=os.environ.get("DATABASE_URL", ""))
        measure(site, args.data, args.photos)


if __name__ == "__main__":
    main()
