"""Add 10,000 photos by command, and through the client over HTTP to a site that is running.

python -m benchmarks.client.photos [DATA] [--count N] [--rounds N] [--keep FOLDER]
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import markdown
from benchmarks.raters.photos import DATA
from benchmarks.scale.photos import build
from tests.drivers.site import ROOT, Site

# A new process, so that starting Python and importing count on both sides.
SCRIPT = """
import sys
from iconic_client import Iconic
url, folder = sys.argv[1:]
Iconic(url, token=input()).add(folder)
"""


def by_command(site: Site, photos: Path) -> float:
    began = time.monotonic()
    site.run("add", photos)
    return time.monotonic() - began


def through_client(site: Site, photos: Path) -> float:
    token = site.run("token").stdout
    site.serve()
    try:
        time.sleep(5)  # a running site's workers have started
        began = time.monotonic()
        command = [sys.executable, "-c", SCRIPT, site.url, photos]
        subprocess.run(command, input=token, cwd=ROOT, text=True, check=True, capture_output=True)
        return time.monotonic() - began
    finally:
        site.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=DATA)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the photos")
    args = parser.parse_args()
    for name in ("DATABASE_URL", "REDIS_URL", "ICONIC_S3_URL"):
        os.environ.pop(name, None)
    seconds: dict[object, list[float]] = {by_command: [], through_client: []}
    pools = set()
    with TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)).absolute() / f"photos-{args.count}"
        photos = build(sorted((args.data / "photos").iterdir()), folder, args.count)
        megabytes = sum(path.stat().st_size for path in photos.iterdir()) / 1e6
        for way in [by_command, through_client] * args.rounds:
            site = Site(Path(scratch, "site"))
            site.run("export", "photos")  # makes the database
            os.sync()
            seconds[way].append(way(site, photos))
            pools.add(
                tuple((row["source"], row["sha256"]) for row in site.table("export", "photos"))
            )
            shutil.rmtree(site.folder)
    assert len(pools) == 1, "the two ways gave different pools"
    command, client = map(median, seconds.values())
    markdown.table("Photos", "MB", "By command", "Through the client", "Ratio")
    times = (f"{command:.1f} s", f"{client:.1f} s", f"{client / command:.2f}")
    markdown.row(f"{args.count:,}", f"{megabytes:,.0f}", *times)


if __name__ == "__main__":
    main()
