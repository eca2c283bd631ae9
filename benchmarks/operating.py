"""Time backup, restore and deletion on a large category, and how long they hold up a writer.

python -m benchmarks.operating [--photos N]

None of them decodes a photo, so the files are random bytes and the rows are made directly.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import django
import numpy as np

from pipeline.storage.photos import save_original

ROOT = Path(__file__).resolve().parents[1]
FILE_BYTES, MEASUREMENT_BYTES, RUNS = 20_000, 100, 3


def fill(count: int) -> None:
    from pipeline.methods.base import Group, Selection, store_selection
    from pipeline.models import Category, Image, Measurement, Photo, Run
    from pipeline.storage import local

    category, images, filler = Category.objects.create(name="large"), [], os.urandom(FILE_BYTES)
    with local.flushing_together():
        for number in range(count):
            sha256 = hashlib.sha256(data := filler + b"%d" % number).hexdigest()
            save_original(sha256, data)
            images.append(Image(sha256=sha256, width=500, height=375, size=len(data)))
    Image.objects.bulk_create(images)
    photos = Photo.objects.bulk_create(
        Photo(category=category, image=image, source=f"{image.pk}.jpg", position=image.pk)
        for image in images
    )
    value = filler[:MEASUREMENT_BYTES]
    Measurement.objects.bulk_create(Measurement(image=i, key="key", value=value) for i in images)
    for seed in range(RUNS):
        run = Run.objects.create(category=category, method="random", status="done", seed=seed)
        ranking = np.random.default_rng(seed).permutation([photo.pk for photo in photos])
        store_selection(run, Selection(ranking, [Group(photo) for photo in ranking[:10]]))


def measure(name: str, *arguments: object, **environment: str) -> None:
    """Run a command while this process writes ten times a second, as raters would."""
    from django.contrib.auth.models import User

    from pipeline.models import Category

    began, waits, gone = time.monotonic(), [], 0.0
    command = [sys.executable, ROOT / "manage.py", *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | environment, **quiet) as process:
        while process.poll() is None:
            asked = time.monotonic()
            User.objects.update_or_create(username="writer", defaults={"last_name": str(asked)})
            waits.append(1000 * (time.monotonic() - asked))
            if not gone and not Category.objects.exists():
                gone = time.monotonic() - began
            time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{name} failed")
    usual, worst = np.percentile(waits, [95, 100])
    print(f"| {name} | {time.monotonic() - began:.1f} s | {usual:.0f} ms | {worst:.0f} ms |")
    if gone:
        print(f"\nThe category left every page after {gone:.1f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=int, default=100_000)
    count = parser.parse_args().photos
    with TemporaryDirectory() as scratch:
        os.environ["ICONIC_DATA_DIR"] = f"{scratch}/site"
        os.environ["DJANGO_SETTINGS_MODULE"] = "iconic_site.settings"
        django.setup()
        from pipeline.storage.upgrade import upgrade_database

        upgrade_database()
        fill(count)
        print("| Command | Time | Another writer waits, 95th percentile | At worst |")
        print("|---|---|---|---|")
        measure("Backup", "backup", backup := f"{scratch}/backup.zip")
        measure("Backup without photos", "backup", scratch, "--without-photos")
        measure("Restore", "restore", backup, ICONIC_DATA_DIR=f"{scratch}/restored")
        measure("Delete a photo", "delete", "photo", "1.jpg", "--yes")
        measure("Delete a run", "delete", "run", 1, "--yes")
        measure("Delete the category", "delete", "category", "large", "--yes")
        if any(Path(scratch).glob("site/files/*/*/*")):
            sys.exit("Files were left behind.")


if __name__ == "__main__":
    main()
