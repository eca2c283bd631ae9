"""Drive the real commands and workers at 1,000, 10,000 and 100,000 photos. Linux only.

python -m benchmarks.scale [DATA] [--keep FOLDER] [--largest N] [--part NAME]...
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.raters.photos import DATA
from benchmarks.scale import parts
from benchmarks.scale.bench import Bench

PARTS = {
    "small": parts.small,
    "sources": parts.sources,
    "adding": parts.adding,
    "large": parts.large,
    "workers": parts.workers,
    "deep": parts.deep,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=DATA)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the photos and the peer")
    parser.add_argument("--largest", type=int, default=100_000, metavar="N")
    parser.add_argument("--part", action="append", choices=PARTS, help="default: all")
    args = parser.parse_args()
    for name in ("DATABASE_URL", "REDIS_URL", "ICONIC_S3_URL"):
        os.environ.pop(name, None)
    if args.keep:
        args.keep.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=args.keep) as scratch:
        bench = Bench(args.data, args.keep or Path(scratch), Path(scratch), args.largest)
        for name in args.part or PARTS:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
