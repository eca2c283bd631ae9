"""Judge methods' picks, through the real commands, averaged over seeds.

python -m benchmarks.quality [DATA] [--method NAME]... [--pools pools.csv] [--seeds 0 1 2]
"""

import argparse
import csv
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--pools", default="pools.csv", help="a manifest in the data folder")
    parser.add_argument("--method", action="append", help="default: full, shape and random")
    parser.add_argument("--seeds", nargs="+", default=["0", "1", "2"])
    parser.add_argument("--only", nargs="+", default=[], help="run and judge these categories")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--workers", metavar="N")
    parser.add_argument("--site", type=Path, help="a data folder to keep, with its cache")
    return parser.parse_args()


def python(*arguments: object) -> str:
    """Run a script, and show what it says on standard error only if it fails."""
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def judged_pools(manifest: Path, categories: list[str], copy: Path) -> Path:
    with manifest.open(encoding="utf-8-sig") as source, copy.open("w", encoding="utf-8") as target:
        rows = [(row["category"], row["file"]) for row in csv.DictReader(source)]
        chosen = [row for row in rows if row[0] in categories or not categories]
        csv.writer(target).writerows([("category", "file"), *chosen])
    return copy


def judge(args: argparse.Namespace, scratch: Path) -> dict[str, list[list[float]]]:
    """Give each method's relevant, good, whole and fewest picks, for each seed."""
    os.environ["ICONIC_DATA_DIR"] = str(args.site or scratch / "site")
    iconic, picks = ROOT / "manage.py", scratch / "picks.csv"
    methods = args.method or ["full", "shape", "random"]
    options = [f"--method={name}" for name in methods] + [f"--set={given}" for given in args.set]
    options += [f"--workers={args.workers}"] if args.workers else []

    python(iconic, "add", args.data / args.pools)
    judged = judged_pools(args.data / args.pools, args.only, scratch / "judged.csv")
    figures = defaultdict(list)
    for seed in args.seeds:
        python(iconic, "run", *args.only, "--seed", seed, *options)
        picks.write_text(python(iconic, "export", "picks"), encoding="utf-8")
        report = python(
            args.data.parent / "judge.py", picks, "--pools", judged, "--data", args.data
        )
        for line in report.splitlines()[1:]:
            method, *cells = line.rsplit(maxsplit=4)
            figures[method].append([float(cell) for cell in cells])
    return {method: figures[method] for method in ["(pool)", *methods]}


def main() -> None:
    with TemporaryDirectory() as scratch:
        figures = judge(parse_arguments(), Path(scratch))
    pool = figures["(pool)"][0][1]
    print("| Method | Relevant | Good | Against the pool | Good, by seed | Whole | Fewest picks |")
    print("|---|---|---|---|---|---|---|")
    for method, rows in figures.items():
        relevant, good, whole, fewest = zip(*rows, strict=True)
        by_seed = ", ".join(f"{share:.2f}" for share in good)
        ratio = f"{fmean(good) / pool:.2f} times" if pool else ""
        print(
            f"| {method} | {fmean(relevant):.3f} | {fmean(good):.3f} | {ratio} | {by_seed} "
            f"| {fmean(whole):.3f} | {min(fewest):.0f} |"
        )


if __name__ == "__main__":
    main()
