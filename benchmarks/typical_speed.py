"""Time `typical` with its colour counts cached: reading them, fitting, and storing the ranking.

python -m benchmarks.typical_speed [DATA]
"""

import os
import time
import tracemalloc
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command

from benchmarks.typical import measured, read

SIZES = (100, 1000, 10_000, 100_000)


def cached_run(size: int, values: list[bytes]):
    """A run on a pool whose counts are those of the real photos, repeated as needed."""
    from pipeline.methods import typical
    from pipeline.models import Category, Image, Measurement, Photo, Run
    from pipeline.runs import clean_parameters

    category = Category.objects.create(name=str(size))
    images = Image.objects.bulk_create(
        Image(sha256=f"{size} {n}", width=1, height=1, size=1) for n in range(size)
    )
    photos = Photo.objects.bulk_create(Photo(category=category, image=image) for image in images)
    Measurement.objects.bulk_create(
        Measurement(image=image, key=typical.COLOUR_COUNTS.key, value=values[n % len(values)])
        for n, image in enumerate(images)
    )
    parameters = clean_parameters(typical.METHOD, {})
    return Run.objects.create(category=category, parameters=parameters, last_photo_id=photos[-1].pk)


def main() -> None:
    from pipeline.methods.base import store_selection
    from pipeline.methods.typical.selection import select

    files = sorted({row["file"] for row in read("pools.csv")})
    start = time.process_time()
    values = list(map(measured, files))
    each = (time.process_time() - start) / len(files)
    print(f"Reading a photo and counting its colours takes {1000 * each:.1f} ms of CPU.\n")
    print("| Photos | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|")
    for size in SIZES:
        run = cached_run(size, values)
        wall, cpu = time.perf_counter(), time.process_time()
        store_selection(run, select(run))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        tracemalloc.start()
        store_selection(run, select(run))
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"| {size:,} | {wall:.2f} | {cpu:.2f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(ICONIC_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="iconic_site.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        main()
