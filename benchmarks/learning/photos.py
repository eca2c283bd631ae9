"""The public photos as pools: their features, made once and kept, and what truly belongs."""

import csv
import hashlib
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from benchmarks.named.words import NAMES
from benchmarks.quality import ROOT
from evaluation.stats.learning import features
from pipeline.vision.decode import decode
from pipeline.vision.deep.descriptors import GLANCE
from pipeline.vision.deep.model import load_model
from pipeline.vision.deep.picking import batches
from pipeline.vision.named.finding import find
from pipeline.vision.named.looks import look
from pipeline.vision.named.model import Model
from pipeline.vision.named.words import embed_name
from pipeline.vision.networks import dinov2, siglip
from pipeline.vision.networks.sources import DINOV2_SMALL, SIGLIP

DEEP, NAMED = (ROOT / "pipeline" / "vision" / name / "model.npz" for name in ("deep", "named"))
SETS = {"voc": "photos/*", "coco": "coco/*", "flowers": "flowers/*/*.jpg"}


class Photos:
    """Rows count through the sets in order."""

    def __init__(self, data, keep):
        self.data, self.keep, self.deep = data, keep, load_model(DEEP)
        sets = {name: sorted(data.glob(pattern)) for name, pattern in SETS.items()}
        self.files = [file for files in sets.values() for file in files]
        self.row = {file: row for row, file in enumerate(self.files)}
        self.sets = {name: np.array([self.row[f] for f in files]) for name, files in sets.items()}
        sources = (DEEP, NAMED)
        models = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:8]
        self.version = f"{features.VERSION}-{models}"

    def kept(self, name, make):
        file = self.keep / f"{name}.npy"
        if not file.exists():
            np.save(file, make())
        return np.load(file, mmap_mode="r")

    @cached_property
    def siglip(self):
        return siglip.Network(SIGLIP.fetch(None), self.keep / "networks")

    @cached_property
    def glances(self):
        network = cache(lambda: dinov2.Network(DINOV2_SMALL.fetch(None)))

        def glance(file):
            seen = network().features(decode(file.read_bytes(), 98), GLANCE.side)
            return self.deep.glance_encoder.encode(seen)

        return self.kept("glances", lambda: np.concatenate([*map(glance, self.files)]))

    @cached_property
    def looks(self):
        pictures = (decode(file.read_bytes(), 224) for file in self.files)
        return self.kept("looks", lambda: np.concatenate([look(self.siglip, p) for p in pictures]))

    def named(self, rows, words, looked_at):
        """Of the pool `rows`, those at the places `looked_at` have a look."""
        model = Model.load(NAMED)
        name = self.kept(f"name {words}", lambda: embed_name(self.siglip, words))
        parts = batches(rows[looked_at], 200)
        found = np.concatenate([find(model, name, self.looks[r], self.glances[r]) for r in parts])
        return features.Named(looked_at, found, lambda r: self.looks[rows[r]], model.matcher, name)

    def describe(self, rows, named):
        scorer = self.deep.glance_scorer
        return features.describe(lambda some: self.glances[rows[some]], len(rows), scorer, named)

    def features(self, rows, words):
        """Without words, there are no looks."""

        def make():
            named = words and self.named(rows, words, np.arange(len(rows)))
            return np.concatenate([*self.describe(rows, named)])

        pool = hashlib.sha256(rows.tobytes()).hexdigest()[:8]
        return np.array(self.kept(f"features {self.version} {pool} {words}", make))

    def table(self, name):
        with (self.data / name).open(newline="") as file:
            return [
                row | {"row": self.row[self.data / row["file"]]} for row in csv.DictReader(file)
            ]

    def pools(self, name):
        rows = defaultdict(list)
        for line in self.table(name):
            rows[line["category"]].append(line["row"])
        return {category: np.array(some) for category, some in rows.items()}

    @cached_property
    def truth(self):
        """By label and `relevant` or `good`, which photos belong."""
        truth = defaultdict(lambda: np.zeros(len(self.files), bool))
        for line in self.table("truth.csv"):
            for target in ("relevant", "good"):
                truth[line["category"], target][line["row"]] |= line[target] == "1"
        for line in self.table("boxes.csv"):
            x0, y0, x1, y1 = (float(line[name]) for name in ("x0", "y0", "x1", "y1"))
            central = max(abs(x0 + x1 - 1), abs(y0 + y1 - 1)) <= 0.4
            good = (x1 - x0) * (y1 - y0) >= 0.25 and central and line["difficult"] == "0"
            truth[line["label"], "relevant"][line["row"]] = True
            truth[line["label"], "good"][line["row"]] |= good
        return truth

    def labels(self):
        """The words for each VOC label with 90 photos or more."""
        common = [label for label in NAMES if self.truth[label, "relevant"].sum() >= 90]
        return {label: NAMES[label][0] for label in common}
