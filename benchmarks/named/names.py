"""What `named` says of names in other languages, of absent things, and of meaningless names.

python -m benchmarks.named.names [DATA] --keep FOLDER

It works on arrays, with the held-out models that `benchmarks.named.quality` left in FOLDER.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.deep import FOLDS, files_of, read
from benchmarks.named.fit import see
from benchmarks.named.words import ABSENT, MEANINGLESS, NAMES
from benchmarks.quality import ROOT
from pipeline.vision.named.model import Model
from pipeline.vision.named.words import LIKELY, SURE

VERDICTS = ["no picks", "doubtful", "confident"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--keep", type=Path, required=True, metavar="FOLDER")
    args = parser.parse_args()
    seen, manifest = see(args.data, args.keep), read(args.data / "pools.csv")
    verdicts: dict[str, Counter] = {}
    for number, fold in enumerate(FOLDS):
        matcher = Model.load(args.keep / f"named-{number}.npz").matcher
        for label in fold:
            files = files_of(args.data, manifest, [label])
            embeddings = seen.looks["embedding"][[file in files for file in seen.files]]
            kinds = {
                "The pool's name, in English": NAMES[label][:1],
                "In two other languages": NAMES[label][1:],
                "Absent things": ABSENT[1::2],
                "Meaningless names": MEANINGLESS[1::2],
            }
            for kind, names in kinds.items():
                best = [matcher.log_odds(embeddings, seen.embed(name)).max() for name in names]
                verdicts.setdefault(kind, Counter()).update(np.digitize(best, [LIKELY, SURE]))
    print("| Names |", *(f"{verdict} |" for verdict in VERDICTS), "\n|---|---|---|---|")
    for kind, counts in verdicts.items():
        print(f"| {kind} |", *(f"{counts[index]} |" for index in range(len(VERDICTS))))


if __name__ == "__main__":
    main()
