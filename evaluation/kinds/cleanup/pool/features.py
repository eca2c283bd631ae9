"""A pool's features: one file, made from cached glances and looks, and made again if it is lost.

Its name is a hash of all that it comes from, so studies and rehearsals of one pool share it.
"""

import hashlib
import secrets
import time
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from evaluation.models import Item, Pool
from pipeline.cache import missing
from pipeline.errors import UserError
from pipeline.methods import weights
from pipeline.methods.deep import model as deep
from pipeline.methods.deep.descriptors import glance_of, record_loader
from pipeline.methods.named import looks
from pipeline.methods.named import model as named
from pipeline.methods.named.findings import Findings
from pipeline.reporting import Report, unreported
from pipeline.vision.deep.arrays import Rows
from pipeline.vision.networks.sources import SIGLIP

if TYPE_CHECKING:
    from pipeline.vision.deep.picking import Load
    from pipeline.vision.named.model import Model

SPARED_SECONDS = 3600  # a file this new may be about to be recorded


class Material(Findings):
    """What is cached of a pool's photos. Its rows are the pool's items, in order."""

    def __init__(self, pool: Pool) -> None:
        self.pool, self.version = pool, deep.model_version()
        self.items = Item.objects.filter(category=pool.pk).order_by("pk")
        images = self.items.values_list("image", flat=True).iterator(10_000)
        self.images = np.fromiter((image or 0 for image in images), np.int64)
        self.words = pool.study.options["words"] or pool.category.words

    def lacking(self, key: str, rows: Rows) -> NDArray[np.bool_]:
        return np.isin(self.images[rows], list(missing(key, self.images[rows])))

    @cached_property
    def unglanced(self) -> NDArray[np.bool_]:
        return self.lacking(glance_of(self.version).key, np.arange(len(self.images)))

    @cached_property
    def is_glanced(self) -> bool:
        """Whether every photo has its glance, but for those that were erased or cannot be read."""
        readable = self.items.filter(image__fault="").values_list("image", flat=True)
        lacking = self.images[self.unglanced]
        return not self.unglanced.all() and not (
            len(lacking) and np.isin(lacking, list(readable)).any()
        )

    @cached_property
    def glances(self) -> "Load":
        """A photo without one is never asked or counted. It borrows another's, and gets a blank."""
        model = deep.model_of(self.version)
        record = model.glance_encoder.resolution.record(width=len(model.signature))
        images = np.where(self.unglanced, self.images[self.unglanced.argmin()], self.images)
        return record_loader(glance_of(self.version).key, record, images)

    @cached_property
    def rows(self) -> Rows:
        rows = np.array(self.pool.looked if weights.find(SIGLIP) else [], dtype=np.intp)
        return rows[~self.lacking(looks.LOOK.key, rows)]

    def model(self) -> "Model":
        from pipeline.vision.named.model import Model

        return Model.load(named.model_file())

    def key(self) -> str:
        from evaluation.stats.learning.features import VERSION

        of_name = (named.model_version(), self.words, self.rows.tolist())
        digest = hashlib.sha256(repr((self.version, len(self.rows) and of_name)).encode())
        for sha256 in self.items.values_list("image__sha256", flat=True).iterator(10_000):
            digest.update((sha256 or "-").encode())
        return f"{VERSION}-{digest.hexdigest()[:32]}"


def path_of(key: str) -> Path:
    return settings.POOL_FEATURES / f"{key}.npy"


def make_features(material: Material, report: Report = unreported) -> str:
    """Write the file, unless it is there, and give its key."""
    from evaluation.stats.learning.features import Named, describe

    if (path := path_of(key := material.key())).exists():
        path.touch()
        return key
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    size, done, rows = len(material.images), 0, material.rows
    name = None
    if len(rows):
        name = Named(rows, material.found, material.looks, named.matcher(), material.name)
    scorer = deep.model_of(material.version).glance_scorer
    partial = path.with_suffix(f".{secrets.token_hex(4)}")
    with partial.open("wb") as file:
        for batch in describe(material.glances, size, scorer, name):
            if not done:
                header = np.lib.format.header_data_from_array_1_0(batch) | {"shape": (size,)}
                np.lib.format.write_array_header_1_0(file, header)
            batch[material.unglanced[done : done + len(batch)]] = 0
            file.write(batch.tobytes())
            report(done := done + len(batch), size)
    partial.replace(path)
    return key


def features_of(pool: Pool) -> NDArray[np.void]:
    """Made again, they may have another key, for the caller to save. The audit holds for any."""
    from evaluation.stats.learning.features import VERSION

    if not (pool.features.startswith(f"{VERSION}-") and path_of(pool.features).exists()):
        if not (material := Material(pool)).is_glanced:
            raise UserError(
                f"The photos of “{pool.study}” were described by another model; "
                "press “Prepare again” on its Results page."
            )
        pool.features = make_features(material)
    return np.load(path_of(pool.features), mmap_mode="r")


def erase_features(item: Item) -> None:
    """Blank the photo's row, under a new key: it may be let in again, and join a new study."""
    key = Pool.objects.values_list("features", flat=True).get(pk=item.category_id)
    if key and path_of(key).exists():
        row = Item.objects.filter(category=item.category_id, pk__lt=item.pk).count()
        features = np.load(path_of(key), mmap_mode="r+")
        features[row] = 0
        features.flush()
        del features  # an open file cannot be renamed everywhere
        new = f"{key.partition('-')[0]}-{secrets.token_hex(16)}"
        path_of(key).rename(path_of(new))
        Pool.objects.filter(features=key).update(features=new)
    free_unused({path.stem for path in settings.POOL_FEATURES.glob("*.npy")})


def free_unused(doomed: set[str]) -> None:
    """Delete the files that no study needs: these, and any that are old."""
    used = set(Pool.objects.values_list("features", flat=True))
    for path in settings.POOL_FEATURES.glob("*"):
        is_old = time.time() - path.stat().st_mtime > SPARED_SECONDS
        if (path.stem not in used or path.suffix != ".npy") and (is_old or path.stem in doomed):
            path.unlink(missing_ok=True)
