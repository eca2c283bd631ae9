"""The photos and sites that the measurements share."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.scale.costs import Cost, cost
from benchmarks.scale.photos import PHONE, WEB, build
from tests.drivers.site import ROOT
from tests.drivers.site import Site as PlainSite

# With few kept and no other category, a run is composition and the storing of its ranking.
COMPOSE = ("run", "own", "--method=full", "--set=keep=20")
OTHERS = 10_000


class Site(PlainSite):
    def cost(self, *arguments: object) -> Cost:
        return cost(self.command(*arguments), self.environment)

    def pool_size(self) -> int:
        with self.database() as database:
            return database.execute("SELECT max(pool_size) FROM pipeline_category").fetchone()[0]

    def database_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.folder.glob("iconic.sqlite3*"))

    def database(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self.folder / "iconic.sqlite3"))

    def borrow_measurements(self, lender: "Site", pattern: str) -> None:
        """Give every image one of the lender's values, under the first key like the pattern."""
        table = "pipeline_measurement"
        with lender.database() as theirs, self.database() as ours, ours:
            first = f"SELECT key FROM {table} WHERE key LIKE ? ORDER BY id LIMIT 1"
            rows = theirs.execute(f"SELECT key, value FROM {table} WHERE key=({first})", [pattern])
            images = ours.execute("SELECT id FROM pipeline_image").fetchall()
            ours.executemany(
                f"INSERT OR IGNORE INTO {table} (image_id, key, value) VALUES (?, ?, ?)",
                (image + row for image, row in zip(images, cycle(rows))),
            )

    def visit_pages(self) -> list[tuple[str, str, float, int]]:
        command = [sys.executable, "-m", "benchmarks.scale.pages"]
        return json.loads(subprocess.check_output(command, env=self.environment, cwd=ROOT))


@dataclass
class Composed:
    """A site with one category, and what adding and composing it cost."""

    site: Site
    adding: Cost
    composing: Cost

    @property
    def both(self) -> Cost:
        return self.adding.plus(self.composing)


@dataclass
class Bench:
    data: Path
    kept: Path
    scratch: Path
    largest: int
    _composed: dict[tuple[Path, int], Composed] = field(default_factory=dict)

    def photos(self, count: int) -> Path:
        return self._build(str(count), ["photos/*"], count)

    def phone_photos(self, count: int) -> Path:
        return self._build(f"phone-{count}", ["photos/*"], count, PHONE)

    def other_photos(self, count: int = OTHERS) -> Path:
        return self._build(f"others-{count}", ["layouts/*.jpg", "flowers/*/*.jpg"], count)

    def _build(self, name: str, patterns: list[str], count: int, side: int = WEB) -> Path:
        sources = sorted(path for pattern in patterns for path in self.data.glob(pattern))
        return build(sources, self.kept / "photos" / name, count, side)

    def site(self) -> Site:
        """An empty site, with its database made."""
        site = Site(Path(mkdtemp(dir=self.scratch)))
        site.run("migrate")
        return site

    def composed(self, folder: Path, workers: int = 2) -> Composed:
        if (folder, workers) not in self._composed:
            site, option = self.site(), f"--workers={workers}"
            os.sync()
            adding = site.cost("add", folder, "--category=own", option)
            self._composed[folder, workers] = Composed(site, adding, site.cost(*COMPOSE, option))
        return self._composed[folder, workers]
