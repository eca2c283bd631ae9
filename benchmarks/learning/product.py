"""Whole pools through the real commands and pages.

    python -m benchmarks.learning.product DATA KEEP labels [--label L]... [--seeds N]
    python -m benchmarks.learning.product DATA KEEP scale [--size N] [--label L]

KEEP holds the glances and looks of the photos between runs. `labels` rehearses
studies of all the VOC photos. `scale` repeats those photos' glances and looks to fill a large
pool, and answers it over HTTP. Both need the two networks' weights, and Linux.
"""

import argparse
import csv
import hashlib
import os
import shutil
import statistics
import threading
import time
from contextlib import suppress
from multiprocessing import Process
from pathlib import Path
from urllib.parse import urlsplit

import django
import numpy as np

from benchmarks.learning.photos import Photos
from benchmarks.markdown import row, table
from benchmarks.scale.bench import Site
from tests.drivers.browser import Browser
from tests.drivers.site import process_tree

CREATE = ("--kind=cleanup", "--set=take=pool")
CROWDS = {"One, faultless": (1, 0), "Three, erring 10%": (3, 0.1)}


def use(site):
    """Let this process reach a site's database."""
    os.environ.update(site.environment, DJANGO_SETTINGS_MODULE="iconic_site.settings")
    django.setup()


def lend(photos, rows, what):
    """Cache glances or looks for some images, each from its row of the public photos."""
    from django.db import transaction

    from pipeline.methods.deep.descriptors import glance_of
    from pipeline.methods.deep.model import model_version
    from pipeline.methods.named.looks import LOOK
    from pipeline.models import Measurement
    from pipeline.storage.bulk import batched, insert

    key = LOOK.key if what == "looks" else glance_of(model_version()).key
    values = getattr(photos, what)
    for batch in batched(rows, 5000):
        with transaction.atomic():
            cells = ((image, key, values[at].tobytes()) for image, at in batch)
            insert(Measurement, ["image_id", "key", "value"], cells)


def voc_site(photos, folder):
    site = Site(folder)
    site.run("add", photos.data / "photos", "--category=all")
    use(site)
    from pipeline.models import Photo

    named = Photo.objects.values_list("image", "source")
    rows = [(image, photos.row[photos.data / "photos" / name]) for image, name in named]
    for what in ("glances", "looks"):
        lend(photos, rows, what)
    return site


def rehearse(site, name, truth, wanted, error, seed):
    """Photos seen, then precision and recall: as bounded, and as they truly are."""
    options = (f"--truth={truth}", f"--error={error}", f"--seed={seed}")
    copy = site.run("study", "simulate", name, *options).stdout.strip()
    audit, labels = (site.table("study", "export", copy, each) for each in ("audit", "labels"))
    accepted = {one["image"] for one in labels if one["status"] == "accepted"}
    right, last = len(accepted & wanted), audit[-1]
    belonging = len(wanted & {one["image"] for one in labels})
    bounds = float(last["precision_low"]), float(last["recall_low"])
    return int(last["seen"]), bounds[0], right / len(accepted), bounds[1], right / belonging


def labels(photos, folder, arguments):
    site, truth = voc_site(photos, folder), folder / "truth.csv"
    table("Label", "Raters", "Seed", "Seen", "Precision: bound", "true", "Recall: bound", "true")
    for label in arguments.label or photos.labels():
        rows = np.intersect1d(np.flatnonzero(photos.truth[label, "relevant"]), photos.sets["voc"])
        wanted = {photos.files[at].name for at in rows}
        with truth.open("w", newline="") as file:
            csv.writer(file).writerows([("category", "file"), *(("all", one) for one in wanted)])
        for crowd, (raters, error) in CROWDS.items():
            name, words = f"{label} {raters}", f"--set=words={photos.labels()[label]}"
            site.run("study", "create", name, *CREATE, words, f"--raters={raters}")
            for seed in range(arguments.seeds):
                row(label, crowd, seed, *rehearse(site, name, truth, wanted, error, seed))


def fill_pool(site, photos, size, words):
    """Photo n is named n, and borrows from VOC's photo n modulo their number. It has no file."""
    use(site)

    from evaluation.kinds.cleanup.pool import copying, preparing
    from evaluation.studies.options import create_from_options
    from evaluation.studies.saving import discard, insert_all
    from pipeline.models import Category, Image, Photo

    category, voc = Category.objects.create(name=words, pool_size=size), photos.sets["voc"]
    hashes = ((hashlib.sha256(str(number).encode()).hexdigest(),) for number in range(size))
    insert_all(Image(width=500, height=375, size=1, format="JPEG"), ["sha256"], hashes)
    images = list(Image.objects.order_by("pk").values_list("pk", flat=True))
    named = ((image, str(number)) for number, image in enumerate(images))
    insert_all(Photo(category=category), ["image", "source"], named)
    lenders = dict(zip(images, np.resize(voc, size).tolist(), strict=True))
    lend(photos, lenders.items(), "glances")
    # A trial study shows which photos the real one will want looks of.
    study = create_from_options("Trial", "cleanup", take="pool")
    job, pool = preparing.Preparing.objects.get(), study.pools.get()
    while not copying.is_copied(pool):
        copying.copy_more(pool)
    for number in range(preparing.ROUNDS):
        lend(photos, [(pk, lenders[pk]) for pk in preparing.choose_looks(number, job)], "looks")
    discard(study)


class Watch(threading.Thread):
    """The most memory that any one of a server's processes has held, in MB."""

    def __init__(self, pid):
        super().__init__(daemon=True)
        self.pid, self.most = pid, 0
        self.start()

    def run(self):
        while True:
            for pid in process_tree(self.pid):
                with suppress(OSError, IndexError):
                    peak = Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]
                    self.most = max(self.most, int(peak) * 1024 / 1e6)
            time.sleep(0.3)


def answer(site, link, belongs):
    """Give each next page's seconds, and those of learning. A person is slower than the model."""
    from evaluation.models import Assignment, Item, Pool

    browser, pages, steps = Browser(site.port), [], []
    page = browser.open(browser.open(link, {"consent": "on"}).path, {})
    while page.photos and Pool.objects.filter(wants_more=True).exists():
        order = Assignment.objects.latest("pk").order
        names = dict(Item.objects.filter(pk__in=order).values_list("pk", "name"))
        ticks = [at for at, item in enumerate(order, 1) if belongs[int(names[item])]]
        start = time.perf_counter()
        page = browser.open(page.path, {"photo": ticks} if ticks else {"none": "on"})
        pages.append(time.perf_counter() - start)
        while Pool.objects.get().is_stale:
            time.sleep(0.05)
        steps.append(time.perf_counter() - start)
    return pages, steps


def scale(photos, folder, arguments):
    site, size, label = Site(folder), arguments.size, (arguments.label or ["dog"])[0]
    site.run("migrate")
    # Apart, or the commands that are measured would inherit its memory.
    filling = Process(target=fill_pool, args=(site, photos, size, photos.labels()[label]))
    filling.start()
    filling.join()
    use(site)
    from evaluation.models import Study

    making = site.cost("study", "create", "Large", *CREATE, "--raters=1")
    belongs = np.resize(photos.truth[label, "relevant"][photos.sets["voc"]], size)
    watch = Watch(site.serve("--workers", 1).server.pid)
    try:
        pages, steps = answer(site, urlsplit(Study.objects.get().link).path, belongs)
    finally:
        site.stop()
    export = site.cost("study", "export", "Large", "labels", "-o", folder / "labels.csv")
    found = site.table("study", "export", "Large", "labels")
    accepted = belongs[[int(one["image"]) for one in found if one["status"] == "accepted"]]
    audit = site.table("study", "export", "Large", "audit")[-1]
    table(f"{size:,} photos, {label}", "")
    row("Creating, with glances and looks cached", f"{making.cpu:.0f} s, {making.megabytes:.0f} MB")
    row("Next page: median, slowest", f"{statistics.median(pages):.3f} s, {max(pages):.3f} s")
    row("Until the model has learnt from a page: median", f"{statistics.median(steps):.1f} s")
    row("Largest process of the server", f"{watch.most:.0f} MB")
    row("Photos seen", audit["seen"])
    row("Precision: bound, true", f"{float(audit['precision_low']):.1%}, {accepted.mean():.1%}")
    row(
        "Recall: bound, true",
        f"{float(audit['recall_low']):.1%}, {accepted.sum() / belongs.sum():.1%}",
    )
    row("Exporting `labels`", f"{export.cpu:.1f} s, {export.megabytes:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("keep", type=Path)
    parser.add_argument("part", choices=("labels", "scale"))
    parser.add_argument("--label", action="append")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--size", type=int, default=100_000)
    arguments = parser.parse_args()
    arguments.keep.mkdir(parents=True, exist_ok=True)
    # The latest run's site is left there, to be looked at.
    shutil.rmtree(folder := arguments.keep / f"site for {arguments.part}", ignore_errors=True)
    measure = labels if arguments.part == "labels" else scale
    measure(Photos(arguments.data, arguments.keep), folder, arguments)


if __name__ == "__main__":
    main()
