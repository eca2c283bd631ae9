"""Judge `named` through the real commands, with models that never saw the judged pools.

python -m benchmarks.named.quality [DATA] [--keep FOLDER] [--peer PYTHON]

Each pair of models, `deep`'s and `named`'s, is fitted without any photo or name of a few pools,
and runs on those. PYTHON has torch and transformers. `--keep` saves half an hour the next time.
"""

import argparse
import csv
import os
from collections import Counter
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.deep import EDGES, FOLDS, Rows, Site, Training, files_of, load_judge, read
from benchmarks.named.fit import fit, see
from benchmarks.named.zero_shot import zero_shot_cosines, zero_shot_picks
from benchmarks.quality import ROOT
from pipeline.vision.overlap import iou

# The other cluttered pools are COCO's, which the shipped models never saw.
HELD_OUT = [
    *(("pools.csv", fold) for fold in FOLDS),
    ("cluttered-pools.csv", ["bicycle", "bus", "car", "chair"]),
    ("cluttered-pools.csv", ["dog", "dining table", "potted plant", "sofa"]),
]


def fit_models(data: Path, keep: Path) -> None:
    seen, training = cache(lambda: see(data, keep)), cache(lambda: Training(data))
    for number, (manifest, names) in enumerate(HELD_OUT):
        deep, named = keep / f"{number}.npz", keep / f"named-{number}.npz"
        files = files_of(data, read(data / manifest), names)
        if not named.exists():
            seen()  # which also sets Django up
            if not deep.exists():
                training().fit_without(files).save(deep)
            fit(seen(), deep, files, {name.replace(" ", "") for name in names}).save(named)


def run(site: Site, keep: Path, fold: int | None, *arguments: str) -> None:
    os.environ["ICONIC_NAMED_MODEL"] = "" if fold is None else str(keep / f"named-{fold}.npz")
    model = "" if fold is None else keep / f"{fold}.npz"
    site.iconic("run", *arguments, "--method=named", model=model)


def exported(site: Site) -> Rows:
    return list(csv.DictReader(site.iconic("export", "picks").splitlines()))


def judge_pools(data: Path, keep: Path, manifest: str, cosines: dict | None) -> Site:
    rows, judge = read(data / manifest), load_judge(data)
    site, left = Site(keep / Path(manifest).stem, data, rows), {row["category"] for row in rows}
    for fold, (own, names) in enumerate(HELD_OUT):
        if own == manifest:
            run(site, keep, fold, *names, "--method=deep")
            left -= set(names)
    if left:
        run(site, keep, None, *left, "--method=deep")
    picks = exported(site) + (zero_shot_picks(cosines, rows) if cosines else [])
    for method, figures in judge.score(picks, data, manifest).items():
        shares = (f"{figures[measure]:.3f} |" for measure in judge.MEASURES)
        print(f"| {manifest} | {method} |", *shares, f"{figures['fewest picks']} |")
    return site


def judge_boxes(data: Path, site: Site) -> None:
    """Each pick's box against the nearest of its category's."""
    truth, overlaps = read(data / "boxes.csv"), {"named": [], "deep": []}
    for pick in exported(site):
        own = [r for r in truth if (r["label"], r["file"]) == (pick["category"], pick["source"])]
        box, *boxes = (np.array([float(row[edge]) for edge in EDGES]) for row in [pick, *own])
        overlaps[pick["method"]].append(max((iou(box, other) for other in boxes), default=0))
    for method, values in overlaps.items():
        print(f"| Box IoU of {method}'s picks | {np.mean(values):.3f} |")


def count_senses(data: Path, keep: Path) -> None:
    pool = [row for row in read(data / "senses.csv") if row["category"] == "hawk"]
    senses = {r["file"]: r["sense"] for r in read(data / "truth.csv") if r["category"] == "hawk"}
    run(site := Site(keep / "hawk", data, pool), keep, 0, "--method=deep")
    for method in ("named", "deep"):
        picks = [pick for pick in exported(site) if pick["method"] == method]
        counts = Counter(senses.get(pick["source"], "neither") for pick in picks)
        print(f"| {method}'s picks for hawk | {dict(counts)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    parser.add_argument("--peer", metavar="PYTHON")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        data, keep = args.data, (args.keep or Path(scratch)).resolve()
        keep.mkdir(exist_ok=True)
        fit_models(data, keep)
        rows = read(data / "pools.csv") + read(data / "cluttered-pools.csv")
        cosines = args.peer and zero_shot_cosines(args.peer, data, rows, keep / "peer.json")
        print("| Pools | Picks | Relevant | Good | Whole | Fewest |\n|---|---|---|---|---|---|")
        site = judge_pools(data, keep, "pools.csv", cosines)
        judge_pools(data, keep, "cluttered-pools.csv", cosines)
        print("\n| Measure | Result |\n|---|---|")
        judge_boxes(data, site)
        count_senses(data, keep)


if __name__ == "__main__":
    main()
