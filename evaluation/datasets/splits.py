"""Dividing a dataset into train, validation and test, with near copies on one side."""

from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evaluation.datasets.likeness import Ids, near_copies
from evaluation.datasets.samples import Sample, by_image, name_with_classes
from evaluation.models import Study
from evaluation.results import Results
from evaluation.results.split import SIDES, Split
from evaluation.stats.splits import UNDEALT, deal
from pipeline.wording import counted, listed

if TYPE_CHECKING:
    from pipeline.vision.copy_groups import Links

Sides = NDArray[np.int8]
Rows = NDArray[np.intp]

RECORD = np.dtype([("image", "<i8"), ("side", "i1")])
# Photos that are only rather alike may form groups of this many, or of this share of a class.
LEAST_ROOM, ROOM = 8, 0.1
UNEVEN = 0.05  # a side that misses its share of a class by this, and by over a photo, is told of


class Division(NamedTuple):
    sides: list[str]  # of each sample
    grouped: int  # images that have a near copy
    notices: list[str]


def divide(results: Results, samples: Sequence[Sample], split: Split) -> Division:
    from pipeline.vision.copy_groups import group

    images, image = np.unique([one.photo.image for one in samples], return_inverse=True)
    numbers: dict[str, int] = {}
    label = np.array([numbers.setdefault(one.photo.category, len(numbers)) for one in samples])
    links, unseen = near_copies(images, lambda: results.on_written(0))
    room = np.full(len(images), len(samples))
    np.minimum.at(room, image, (ROOM * np.bincount(label)[label]).astype(int))
    groups = group(links, room.clip(LEAST_ROOM))
    turn = np.fromiter((turn_of(one, split.seed) for one in samples), np.uint64)

    sides = np.zeros(len(images), np.int8)
    while True:  # again, if another export has recorded sides meanwhile
        record = Record(results.study, split)
        earlier = record.sides_of(images)
        sides[image] = deal(groups[image], label, earlier[image], turn, split.shares)
        if record.save(images, sides):
            break

    notices = [
        *share_notices(list(numbers), label, sides[image], split),
        *copy_notices(links, sides, unseen),
        *mixed_notices(links, samples, images),
    ]
    if moved := int(((earlier != UNDEALT) & (earlier != sides)).sum()):
        notices.append(
            f"{counted(moved, 'photo')} changed sides since the last export, to join a near copy."
        )
    grouped = int((np.bincount(groups)[groups] > 1).sum())
    return Division([SIDES[side] for side in sides[image].tolist()], grouped, notices)


def turn_of(sample: Sample, seed: int) -> int:
    """By the photo's content, so that a seed deals alike on any machine."""
    return int.from_bytes(blake2b(f"{seed} {sample.photo.sha256}".encode(), digest_size=8).digest())


class Record:
    """The sides that exports with these shares and seed have given, to images since dropped too."""

    def __init__(self, study: Study, split: Split) -> None:
        self.row, _ = study.splits.get_or_create(split=str(split))
        self.known = np.frombuffer(self.row.sides, RECORD)

    def sides_of(self, images: Ids) -> Sides:
        sides = np.full(len(images), UNDEALT, np.int8)
        _, here, there = np.intersect1d(images, self.known["image"], return_indices=True)
        sides[here] = self.known["side"][there]
        return sides

    def save(self, images: Ids, sides: Sides) -> bool:
        """False if the record has changed since it was read."""
        new = np.zeros(len(images), RECORD)
        new["image"], new["side"] = images, sides
        whole = np.concatenate([new, self.known[~np.isin(self.known["image"], images)]])
        unchanged = self.row.study.splits.filter(pk=self.row.pk, revision=self.row.revision)
        return bool(unchanged.update(sides=whole.tobytes(), revision=self.row.revision + 1))


def share_notices(classes: list[str], label: Rows, sides: Sides, split: Split) -> Iterator[str]:
    held = np.zeros((len(classes), len(SIDES)), int)
    np.add.at(held, (label, sides), 1)
    sizes = held.sum(axis=1, keepdims=True)
    due = sizes * np.array(split.shares) / 100
    lacking = (held == 0) & (due > 0)
    for side, rows in zip(SIDES, lacking.T, strict=True):
        if names := sorted(f"“{classes[row]}”" for row in np.flatnonzero(rows)):
            yield f"The {side} split has no photo of {listed(names)}: too few are distinct."
    uneven = (abs(held - due) > np.maximum(UNEVEN * sizes, 1.5)).any(axis=1) & ~lacking.any(axis=1)
    if rows := np.flatnonzero(uneven).tolist():
        names = sorted(f"“{classes[row]}” ({'/'.join(map(str, held[row]))})" for row in rows)
        yield (
            f"The shares are uneven for {listed(names)}, since near copies stay together and "
            "photos keep the side of an earlier export."
        )


def mixed_notices(links: "Links", samples: Sequence[Sample], images: Ids) -> Iterator[str]:
    """The same picture may be in two classes as two files."""
    from pipeline.vision.copy_groups import SURE

    pairs = images[np.column_stack([links.first, links.second])[links.likeness >= SURE]].tolist()
    linked = {pk for pair in pairs for pk in pair}
    found = by_image(one for one in samples if one.photo.image in linked)
    same = {each[0].photo.image: each for each in found}
    classes = {pk: {one.photo.category for one in each} for pk, each in same.items()}
    if mixed := [pair for pair in pairs if classes[pair[0]] != classes[pair[1]]]:
        first, second = (name_with_classes(same[pk]) for pk in mixed[0])
        yield (
            f"{counted(len(mixed), 'pair', ' of near copies is,s of near copies are')} in "
            f"different classes, such as {first} and {second}."
        )


def copy_notices(links: "Links", sides: Sides, unseen: int) -> Iterator[str]:
    if parted := int((sides[links.first] != sides[links.second]).sum()):
        yield (
            "So many photos look alike that only the most alike could be kept together: "
            f"at least {counted(parted, 'similar pair')} had to be parted."
        )
    if unseen:
        yield (
            f"Cropped copies may have been missed among {counted(unseen, 'photo')}, which only "
            "their thumbnails could compare; to find those too, download the weights of `deep` "
            "by running it once, and export again."
        )
