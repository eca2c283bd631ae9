"""How many photos a clean-up of a whole pool shows, and whether its bounds hold.

python -m benchmarks.learning [DATA] [--keep FOLDER] [--seeds N] [--only PART]...

`--keep` saves what the networks saw, which takes seven minutes.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.learning import scale, tables
from benchmarks.learning.photos import Photos
from benchmarks.quality import ROOT

PARTS = {
    "voc": tables.voc,
    "good": tables.good,
    "crowd": tables.crowd,
    "glances": tables.glances,
    "others": tables.others,
    "traps": tables.traps,
    "clicks": tables.clicks,
    "scale": scale.scale,
}

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("data", nargs="?", type=Path, default=ROOT.parent / "shared" / "data")
parser.add_argument("--keep", type=Path, metavar="FOLDER")
parser.add_argument("--seeds", type=int, default=3)
parser.add_argument("--only", action="append", choices=PARTS)
args = parser.parse_args()
with TemporaryDirectory() as scratch:
    keep = args.keep or Path(scratch)
    keep.mkdir(exist_ok=True)
    photos = Photos(args.data, keep)
    for part in args.only or PARTS:
        PARTS[part](photos, range(args.seeds))
