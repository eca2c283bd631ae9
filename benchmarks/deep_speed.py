"""Compare `deep` with `transformers`: the same features, and CPU time a photo.

python -m benchmarks.deep_speed [DATA] --peer PYTHON

PYTHON is an interpreter that has torch, transformers and Pillow.
"""

import argparse
import os
import resource
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.deep import Site, read
from benchmarks.quality import ROOT
from pipeline.vision.decode import decode
from pipeline.vision.deep.arrays import unit
from pipeline.vision.deep.descriptors import CLOSE, GLANCE
from pipeline.vision.networks.dinov2 import Network
from pipeline.vision.networks.sources import DINOV2_SMALL

CATEGORY, PEER_PHOTOS = "car", 96
PEER = """
import sys, time
import numpy as np, torch
from PIL import Image
from transformers import AutoModel

torch.set_num_threads(1)
torch.set_grad_enabled(False)
repository, output, *files = sys.argv[1:]
model = AutoModel.from_pretrained(repository)

def pixels(file, size):
    square = Image.open(file).convert("RGB").resize((size, size), Image.BICUBIC)
    return (np.asarray(square) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]

def features(files, size):
    batches = torch.tensor(np.stack([pixels(file, size) for file in files])).float().split(8)
    return torch.cat([model(batch.permute(0, 3, 1, 2)).last_hidden_state for batch in batches])

glance = features(files, 98)
began = time.process_time()
close = features(files, 224)
np.savez(output, glance=glance, close=close, seconds=time.process_time() - began)
"""


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--peer", required=True, metavar="PYTHON")
    args = parser.parse_args()
    pool = [row for row in read(args.data / "pools.csv") if row["category"] == CATEGORY]
    files = [args.data / row["file"] for row in pool[:PEER_PHOTOS]]
    network = Network(DINOV2_SMALL.fetch(None))

    with TemporaryDirectory() as scratch:
        saved = Path(scratch) / "peer.npz"
        single = os.environ | {"OMP_NUM_THREADS": "1"}
        command = [args.peer, "-c", PEER, DINOV2_SMALL.repository, saved, *files]
        subprocess.run(command, check=True, env=single)
        peer = dict(np.load(saved))
        site = Site(Path(scratch), args.data, pool)
        before = children_seconds()
        site.iconic("run", "--method=deep")
        ours = (children_seconds() - before) / len(pool)

    theirs = peer["seconds"] / len(files)
    print("| What | CPU a photo | Times less |\n|---|---|---|")
    print(f"| `transformers` at 224 px, once loaded | {1000 * theirs:.1f} ms | |")
    print(f"| `iconic run`, {len(pool):,} photos | {1000 * ours:.1f} ms | {theirs / ours:.1f} |")
    print("\n| Cosine to `transformers` | Class token | Its worst | Patches |\n|---|---|---|---|")
    pictures = [decode(file.read_bytes()) for file in files]
    for name, resolution in (("glance", GLANCE), ("close", CLOSE)):
        features = np.stack([network.features(picture, resolution.side) for picture in pictures])
        cosines = (unit(features) * unit(peer[name])).sum(axis=2)
        figures = cosines[:, 0].mean(), cosines[:, 0].min(), cosines[:, 1:].mean()
        print(f"| {14 * resolution.side} px |", *(f"{figure:.3f} |" for figure in figures))


if __name__ == "__main__":
    main()
