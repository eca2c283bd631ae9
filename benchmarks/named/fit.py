"""Fit `named`'s model to PASCAL VOC's boxes.

python -m benchmarks.named.fit [DATA] [--keep FOLDER]

It writes the shipped model. `--keep` saves what the networks saw: 1 GB, and seven minutes' work.
"""

import argparse
import os
from collections.abc import Callable
from functools import cache
from math import isqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import django
import numpy as np

from benchmarks.named.words import ABSENT, BACKGROUND, MEANINGLESS, NAMES
from benchmarks.quality import ROOT
from pipeline.vision.decode import decode
from pipeline.vision.deep.arrays import Array, Rows, unit
from pipeline.vision.deep.descriptors import GLANCE, Descriptors, Head
from pipeline.vision.deep.fitting import answers, encode_all
from pipeline.vision.deep.logistic import fit_logistic
from pipeline.vision.deep.model import load_model
from pipeline.vision.deep.perceptron import Perceptron, fit_perceptron
from pipeline.vision.deep.targets import Objects, patch_targets
from pipeline.vision.named.finding import cell_inputs, finder_inputs, patch_chances, whole_cues
from pipeline.vision.named.looks import CELLS, Looks, look
from pipeline.vision.named.model import Finder, Model
from pipeline.vision.named.words import SHARPNESS, Matcher, embed_name
from pipeline.vision.networks import dinov2, siglip
from pipeline.vision.networks.sources import DINOV2_SMALL, SIGLIP

PARTS = 3  # of the photos; the finder learns from heads that were fitted without each photo
CLEARLY = 0.12  # of a photo. Smaller things teach the matcher neither way.
MOST_SHOWN, NOT_SHOWN = 400, 60  # photos for each label; of the latter, hard ones and random ones

Embed = Callable[[str], Array]


class Seen(NamedTuple):
    """Labelled photos, and what the networks saw in them."""

    files: list[Path]
    objects: list[Objects]
    looks: Looks
    features: list[Array]  # of DINOv2, at a glance and up close
    embed: Embed


class Sample(NamedTuple):
    """The photos that a model is fitted on, and its first parts."""

    photos: list[Objects]
    looks: Looks
    maps: Array
    descriptors: Descriptors
    matcher: Matcher
    embed: Embed

    def inputs(self, name: str, rows: Rows) -> Array:
        seen = self.looks[rows], self.maps[rows], self.descriptors[rows]
        return finder_inputs(self.matcher, self.embed(name), *seen)


def see(data: Path, keep: Path) -> Seen:
    os.environ.update(DJANGO_SETTINGS_MODULE="iconic_site.settings", ICONIC_DATA_DIR=str(keep))
    django.setup()
    from pipeline.training.deep import measure, read_photos

    photos = read_photos([data / "boxes.csv"])
    network = siglip.Network(SIGLIP.fetch(None), keep / "networks")
    saved = [keep / f"{name}.npy" for name in ("glances", "close-looks", "looks")]
    if not saved[-1].exists():
        features = measure(dinov2.Network(DINOV2_SMALL.fetch(None)), list(photos))
        looks = np.concatenate([look(network, decode(file.read_bytes(), 224)) for file in photos])
        for file, array in zip(saved, [*features, looks], strict=True):
            np.save(file, array)
    *features, looks = (np.load(file, mmap_mode="r") for file in saved)
    embed = cache(lambda text: embed_name(network, text))
    return Seen(list(photos), list(photos.values()), looks, features, embed)


def fit(seen: Seen, deep_model: Path, without: set[Path], unnamed: set[str]) -> Model:
    """Fit without some photos, and without the names of some labels."""
    rows = [row for row, file in enumerate(seen.files) if file not in without]
    photos, looks, deep = [seen.objects[r] for r in rows], seen.looks[rows], load_model(deep_model)
    labels = [label for label in NAMES if label not in unnamed]
    matcher = fit_matcher(photos, looks, labels, seen.embed)
    heads, maps = fit_heads(photos, looks)
    finders = []
    for encoder, features in zip(
        [deep.glance_encoder, deep.close_encoder], seen.features, strict=True
    ):
        descriptors = encode_all(encoder, features[rows])
        sample = Sample(photos, looks, maps, descriptors, matcher, seen.embed)
        patches = fit_patches(sample, labels)
        finders.append(Finder(patches, fit_whole(sample, labels, patches)))
    return Model(matcher, heads, *finders)


def fit_matcher(photos: list[Objects], looks: Looks, labels: list[str], embed: Embed) -> Matcher:
    # People are in so many photos that words for them would otherwise seem to suit any photo.
    everyday = unit(looks["embedding"][["person" not in photo.labels for photo in photos]]).mean(0)
    things = [NAMES[label][0] for label in labels] + ABSENT[::2]
    usual = np.quantile([SHARPNESS * everyday @ embed(thing) for thing in things], 0.7)
    matcher = Matcher(np.array([*map(embed, BACKGROUND)]), everyday, usual, np.zeros(0))
    areas = {
        name: np.array([photo.areas[photo.labels == label].max(initial=0) for photo in photos])
        for label in labels
        for name in NAMES[label]
    } | dict.fromkeys(ABSENT[::2] + MEANINGLESS[::2], np.zeros(len(photos)))
    cues = np.concatenate([matcher.cues(looks["embedding"], embed(name)) for name in areas])
    area = np.concatenate(list(areas.values()))
    # A label has three names, and “person” is common enough to set the level on its own.
    weights = np.concatenate([np.full(len(a), 3.0 if not a.any() else 1) for a in areas.values()])
    weights *= np.repeat([0.3 if name in NAMES["person"] else 1 for name in areas], len(photos))
    weights *= (area == 0) | (area >= CLEARLY)
    return matcher._replace(weights=fit_logistic(cues, area > 0, weights, ridge=1e-5))


def fit_heads(photos: list[Objects], looks: Looks) -> tuple[Perceptron, Array]:
    """The mean of a perceptron for each part, and each photo's maps from the one that missed it."""
    inputs = np.concatenate([cell_inputs(some).astype("f2") for some in np.array_split(looks, 20)])
    targets, weights = map(np.array, zip(*(patch_targets(p, GLANCE.side) for p in photos)))  # noqa: B905
    part = np.arange(len(photos)) % PARTS
    members, maps = [], np.zeros((len(photos), CELLS, len(Head)), np.float32)
    for left_out in range(PARTS):
        sample = (np.concatenate(each[part != left_out]) for each in (inputs, targets, weights))
        members.append(fit_perceptron(*sample, seed=left_out))
        maps[part == left_out] = members[-1].logits(inputs[part == left_out].astype(np.float32))
    return mean_of(members), maps


def mean_of(members: list[Perceptron]) -> Perceptron:
    hidden, hidden_bias, output, output_bias = zip(*members, strict=True)
    output = np.vstack(output) / len(members)
    return Perceptron(np.hstack(hidden), np.hstack(hidden_bias), output, np.mean(output_bias, 0))


def fit_patches(sample: Sample, labels: list[str]) -> Perceptron:
    rng, inputs, targets = np.random.default_rng(0), [], []
    patches = sample.descriptors["labels"].shape[1]
    for label in labels:
        english, *others = NAMES[label]
        shown = np.array([label in photo.labels for photo in sample.photos])
        odds = sample.matcher.log_odds(sample.looks["embedding"], sample.embed(english))
        order = np.argsort(-odds)
        hard, easy = np.split(order[~shown[order]], [NOT_SHOWN])
        some = rng.permutation(np.flatnonzero(shown))[:MOST_SHOWN]
        chosen = rng.permutation([*some, *hard, *rng.permutation(easy)[:NOT_SHOWN]])
        for name, rows in zip([english, english, *others], np.array_split(chosen, 4), strict=True):
            for row, of_patches in zip(rows, sample.inputs(name, rows), strict=True):
                drawn = rng.permutation(patches)[:CELLS]
                inputs.append(of_patches[drawn])
                targets.append(finder_targets(sample.photos[row], label, isqrt(patches))[drawn])
    cells = np.concatenate(inputs), np.concatenate(targets)
    weights = np.ones_like(cells[1])
    fitted = (fit_perceptron(*cells, weights, seed, dropout=0, decay=0.3) for seed in range(PARTS))
    return mean_of(list(fitted))


def finder_targets(photo: Objects, label: str, side: int) -> Array:
    """How much of each patch is in a box of this label, and in a prominent one."""

    def covered(chosen: np.ndarray) -> Array:
        if not chosen.any():
            return np.zeros(side**2, np.float32)
        some = Objects(*(field[chosen] for field in photo))
        return patch_targets(some, side)[0][:, Head.OBJECT]

    named = photo.labels == label
    return np.column_stack([covered(named), covered(named & photo.prominent)])


def fit_whole(sample: Sample, labels: list[str], finder: Perceptron) -> Array:
    cues, truth, weights = [], [], []
    for label in labels:
        _, prominent, whole = np.array([answers(photo, label) for photo in sample.photos]).T
        if len(rows := np.flatnonzero(prominent)):
            inside, _ = patch_chances(finder, sample.inputs(NAMES[label][0], rows))
            cues.append(whole_cues(inside, sample.maps[rows]))
            truth.append(whole[rows])
            weights.append(np.full(len(rows), 1 / (10 + len(rows))))
    return fit_logistic(*map(np.concatenate, (cues, truth, weights)), ridge=0.025)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    args, vision = parser.parse_args(), ROOT / "pipeline" / "vision"
    with TemporaryDirectory() as scratch:
        seen = see(args.data, args.keep or Path(scratch))
        model = fit(seen, vision / "deep" / "model.npz", without=set(), unnamed=set())
    model.save(vision / "named" / "model.npz")


if __name__ == "__main__":
    main()
