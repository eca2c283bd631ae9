"""The measurements. Each part prints Markdown tables."""

import subprocess
import time
from collections import defaultdict
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from benchmarks.scale.bench import COMPOSE, Bench, Site
from benchmarks.scale.costs import Cost, cleanvision, decoding
from benchmarks.scale.rating import submissions_during

FEW, SMALL, MEDIUM, PHONE_PHOTOS = 300, 1000, 10_000, 500
COSTS = ("Seconds", "CPU seconds", "Largest process, MB")
PER_PHOTO = (
    *("Photos", "Pooled", "`add`, s", "Composition, s", "Both, ms a photo", "CPU, ms a photo"),
    *("Bare decode, ms", "Decodes", "Largest process, MB"),
)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*columns: str) -> None:
    print()
    row(*columns)
    print("|---" * len(columns) + "|")


def cost_row(name: str, cost: Cost) -> Cost:
    row(name, f"{cost.wall:.1f}", f"{cost.cpu:.1f}", f"{cost.megabytes:.0f}")
    return cost


def per_photo_row(bench: Bench, folder: Path, count: int) -> None:
    done, bare = bench.composed(folder), 1000 * decoding(folder)
    wall, cpu = 1000 * done.both.wall / count, 1000 * done.both.cpu / count
    seconds = (f"{cost.wall:.1f}" for cost in (done.adding, done.composing))
    each = (f"{figure:.2f}" for figure in (wall, cpu, bare, cpu / bare))
    row(f"{count:,}", f"{done.site.pool_size():,}", *seconds, *each, f"{done.both.megabytes:.0f}")


def against_cleanvision(bench: Bench, folder: Path, count: int) -> None:
    ours, theirs = bench.composed(folder).both, cleanvision(folder, bench.kept / "cleanvision")
    table(f"{count:,} photos", *COSTS)
    cost_row("`add` and composition", ours)
    cost_row("CleanVision", theirs)
    row("Times faster", f"{theirs.wall / ours.wall:.1f}", f"{theirs.cpu / ours.cpu:.1f}", "")


def small(bench: Bench) -> None:
    """Fixed costs, and the work that does not grow with the pool."""
    table("Command", *COSTS)
    site = bench.site()
    cost_row(f"`add`, {FEW} photos", site.cost("add", bench.photos(FEW), "--category=own"))
    numba = {"NUMBA_CACHE_DIR": str(site.folder / "numba")}
    site.environment |= numba
    cost_row("`run`, first after installing", site.cost("run"))
    site = bench.site()
    site.environment |= numba
    site.run("add", bench.photos(FEW), "--category=own")
    cost_row("`run`", site.cost("run"))
    row("`start`, to the raters' link", f"{starting(Site(site.folder / 'new')):.1f}", "", "")

    site = bench.site()
    site.run("add", bench.photos(SMALL), "--category=own")
    site.run("add", bench.other_photos(SMALL), "--category=other")
    everything = site.cost("run", "own", "--method=full", f"--set=keep={SMALL}")
    cost_row(f"`full`, keeping {SMALL:,} + {SMALL:,}", everything)


def starting(site: Site) -> float:
    start, command = time.monotonic(), site.command("start", "--port=0")
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, env=site.environment, **options) as process:
        next(line for line in process.stdout if line.startswith("Raters"))
        process.terminate()
        return time.monotonic() - start


def sources(bench: Bench) -> None:
    """Twelve-megapixel photos, and an archive."""
    folder = bench.phone_photos(PHONE_PHOTOS)
    table(*PER_PHOTO)
    per_photo_row(bench, folder, PHONE_PHOTOS)
    table(f"`add`, {MEDIUM:,} photos", *COSTS)
    cost_row("A folder", bench.composed(bench.photos(MEDIUM)).adding)
    with ZipFile(bench.scratch / "own.zip", "w") as archive:
        for path in bench.photos(MEDIUM).iterdir():
            archive.write(path, path.name)
    cost_row("A zip", bench.site().cost("add", archive.filename))


def adding(bench: Bench) -> None:
    """Adding and composing, against a bare decode."""
    table(*PER_PHOTO)
    for count in sorted({SMALL, min(MEDIUM, bench.largest), bench.largest}):
        per_photo_row(bench, bench.photos(count), count)


def large(bench: Bench) -> None:
    against_cleanvision(bench, bench.photos(MEDIUM), MEDIUM)
    few, many = (bench.composed(bench.photos(count)).site for count in (SMALL, bench.largest))
    runs(bench, many)
    few.run("add", bench.other_photos(SMALL), "--category=other")
    few.run("run", "own", "--method=full", "--method=shape", "--method=random", "--method=typical")
    pages(few, many)

    times = 1000 * np.array(submissions_during(many, bench.data, *COMPOSE[:3], "--set=horizon=0"))
    table("Submissions during a run", "Median, ms", "95th percentile, ms", "Slowest, ms")
    row(f"{len(times):,}", *(f"{ms:.0f}" for ms in np.percentile(times, [50, 95, 100])))


def runs(bench: Bench, site: Site) -> None:
    site.run("add", bench.other_photos(), "--category=other")
    table(f"Run on {bench.largest:,} photos", *COSTS, "Database growth, MB")
    first, second = run(site, "full"), run(site, "full", "--seed=1")
    row("Times faster", f"{first.wall / second.wall:.1f}", f"{first.cpu / second.cpu:.1f}", "", "")
    for method in ("shape", "random", "typical"):
        run(site, method)
    files = sum(path.stat().st_blocks for path in site.folder.glob("files/**/*")) * 512
    print(f"\nFiles: {files / 1e6:,.0f} MB. Database: {site.database_bytes() / 1e6:,.0f} MB.")


def run(site: Site, method: str, *options: str) -> Cost:
    before = site.database_bytes()
    cost = site.cost("run", "own", f"--method={method}", *options)
    figures = f"{cost.wall:.1f}", f"{cost.cpu:.1f}", f"{cost.megabytes:.0f}"
    row(
        f"`{' '.join([method, *options])}`", *figures, round((site.database_bytes() - before) / 1e6)
    )
    return cost


def pages(few: Site, many: Site) -> None:
    visits = defaultdict(list)
    for (*_, before), (name, _, seconds, queries) in zip(
        few.visit_pages(), many.visit_pages(), strict=True
    ):
        visits[name].append((1000 * seconds, before, queries))
    table("Pages", "Slowest, ms", f"Most queries at {SMALL:,}", "At the largest")
    for name, figures in visits.items():
        row(name, *(f"{figure:.0f}" for figure in np.max(figures, axis=0)))


def workers(bench: Bench) -> None:
    two, one = (bench.composed(bench.photos(bench.largest), count) for count in (2, 1))
    table(f"{bench.largest:,} photos", "One worker, s", "Two, s", "Times faster")
    for name in ("adding", "composing", "both"):
        slow, fast = getattr(one, name).wall, getattr(two, name).wall
        row(name.capitalize(), f"{slow:.1f}", f"{fast:.1f}", f"{slow / fast:.2f}")


def deep(bench: Bench) -> None:
    """Glancing at every photo would take minutes, so the largest pool borrows its glances."""
    some, many = (bench.composed(bench.photos(count)).site for count in (MEDIUM, bench.largest))
    table(f"Run on {MEDIUM:,} photos", *COSTS, "Database growth, MB")
    run(some, "deep")
    many.borrow_measurements(some, "deep %")
    table(f"Run on {bench.largest:,} photos, glances cached", *COSTS, "Database growth, MB")
    run(many, "deep")
