"""The photos and sites that the measurements share."""

import json
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.raters.servers import ROOT, Iconic
from benchmarks.scale.costs import Cost, cost
from benchmarks.scale.photos import PHONE, WEB, build

# With few kept and no other category, a run is composition and the storing of its ranking.
COMPOSE = ("run", "own", "--method=full", "--set=keep=20", "--set=horizon=0.2")
OTHERS = 10_000


class Site(Iconic):
    def cost(self, *arguments: object) -> Cost:
        return cost(self.command(*arguments), self.environment)

    def pool_size(self) -> int:
        return sum(row["category"] == "own" for row in self.table("export", "photos"))

    def database_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.folder.glob("site/iconic.sqlite3*"))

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
        # Elsewhere, because a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            folder = self.kept / "photos" / name
            return pool.submit(build, sources, folder, count, side).result()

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
