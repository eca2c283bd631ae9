"""Measure `typical`: its picks and its object regions.

python -m benchmarks.typical [DATA]
"""

import csv
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np

from pipeline.vision.decode import decode
from pipeline.vision.overlap import iou
from pipeline.vision.typical.fitting import Settings, fit_aspects
from pipeline.vision.typical.records import SIDE, unpack_records
from pipeline.vision.typical.region import measure

DATA = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data")
SEEDS = range(3)
VARIANTS = {
    "Default": Settings(),
    "`starts=1`": Settings(starts=1),
    "`counting=presence`": Settings(presence=True),
    "`weighting=none`": Settings(contrast=False),
    "Presence, unweighted": Settings(presence=True, contrast=False),
    "`aspects=5`": Settings(aspects=5),
    "`alpha=0.2`": Settings(alpha=0.2),
}
Pool = tuple[list[str], set[str]]  # its files, and the relevant ones


def read(name: str) -> list[dict[str, str]]:
    with (DATA / name).open(newline="") as file:
        return list(csv.DictReader(file))


@cache
def measured(file: str) -> bytes:
    return measure(decode((DATA / file).read_bytes(), SIDE))


def records(files: list[str]) -> np.ndarray:
    return unpack_records(enumerate(map(measured, files)))[1]


def pools(manifest: str) -> dict[str, Pool]:
    found: dict[str, Pool] = defaultdict(lambda: ([], set()))
    for row in read(manifest):
        found[row["category"]][0].append(row["file"])
    for row in read("truth.csv"):
        if row["category"] in found and row["relevant"] == "1":
            found[row["category"]][1].add(row["file"])
    return found


def picks(files: list[str], settings: Settings) -> list[set[str]]:
    """The first 10 photos for each seed."""
    counts = records(files)
    orders = (
        fit_aspects(counts["inside"], counts["border"], settings, seed).order() for seed in SEEDS
    )
    return [{files[index] for index in order[:10]} for order in orders]


def precision() -> None:
    flowers = pools("flower-pools.csv")
    sets = {
        "Flower pools": list(flowers.values()),
        "The 5 held out": [pool for name, pool in flowers.items() if name.endswith("-2")],
        "`pools.csv`": list(pools("pools.csv").values()),
    }
    print("| Precision at 10 |", " | ".join(sets), "| Flower picks that two seeds share |")
    print("|---|---|---|---|---|")
    rates = (np.mean([len(good) / len(files) for files, good in each]) for each in sets.values())
    print("| The pool |", *(f"{rate:.2f} |" for rate in rates), "|")
    for name, settings in VARIANTS.items():
        found = [[(picks(files, settings), good) for files, good in each] for each in sets.values()]
        hits = (np.mean([len(top & good) for tops, good in each for top in tops]) for each in found)
        shared = np.mean(
            [len(tops[seed] & tops[seed - 1]) for tops, _ in found[0] for seed in SEEDS]
        )
        print(f"| {name} |", *(f"{hit / 10:.2f} |" for hit in hits), f"{shared:.1f} |", flush=True)


def regions() -> None:
    rows = read("layouts.csv")
    truth = np.array([[float(row[edge]) for edge in ("x0", "y0", "x1", "y1")] for row in rows])
    boxes = {
        "Object region's bounds": records([row["file"] for row in rows])["box"],
        "One constant box": np.median(truth[:500], axis=0),
    }
    print("\n| Box | IoU ≥ 0.5, all 700 | IoU ≥ 0.5, last 200 | Mean IoU, last 200 |")
    print("|---|---|---|---|")
    for name, box in boxes.items():
        overlaps = iou(box, truth)
        figures = (overlaps >= 0.5, overlaps[500:] >= 0.5, overlaps[500:])
        print(f"| {name} |", *(f"{figure.mean():.2f} |" for figure in figures))


if __name__ == "__main__":
    precision()
    regions()
