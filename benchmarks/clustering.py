"""Time our k-medoids against scikit-learn-extra's PAM, on photos' geometric blur distances.

    python -m benchmarks.clustering [DATA] [--peer FOLDER]

scikit-learn-extra needs Python 3.11 and NumPy 1, so it gets an environment of its own.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")

import numpy as np

from pipeline.vision.clusters import cluster
from pipeline.vision.decode import decode
from pipeline.vision.geometric_blur import describe, similarities

ROOT = Path(__file__).resolve().parents[1]
PINS = ["numpy==1.26.4", "scikit-learn==1.3.2", "scikit-learn-extra==0.3.0", "setuptools"]
CASES = [(100, 12), (300, 20), (1000, 20)]
PAM = """
import json, sys, time, numpy
from sklearn_extra.cluster import KMedoids
distances = numpy.load(sys.argv[1])
start = time.process_time()
fit = KMedoids(int(sys.argv[2]), metric="precomputed", method="pam", init="build").fit(distances)
print(json.dumps([time.process_time() - start, fit.medoid_indices_.tolist()]))
"""


def peer_python(folder: Path) -> Path:
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PINS], check=True)
    return python


def compare(similarity: np.ndarray, k: int, python: Path, scratch: Path) -> str:
    distances = 1 - similarity.astype(float)
    np.fill_diagonal(distances, 0)
    np.save(scratch / "distances.npy", distances)
    command = [python, "-c", PAM, scratch / "distances.npy", str(k)]
    peer_seconds, peer_medoids = json.loads(subprocess.check_output(command))
    peer_loss = distances[peer_medoids].min(axis=0).sum()

    seeds, start = range(10), time.process_time()
    found = [[group.medoid for group in cluster(similarity, k, seed)] for seed in seeds]
    seconds = (time.process_time() - start) / len(seeds)
    excess = np.array([distances[medoids].min(axis=0).sum() for medoids in found]) / peer_loss - 1
    return (
        f"| {len(similarity):,} | {k} | {seconds:.3f} s | {peer_seconds:.2f} s "
        f"| {peer_seconds / seconds:.0f} times | {excess.mean():+.2%} | {excess.max():+.2%} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--peer", type=Path, help="an environment for PAM to keep or reuse")
    args = parser.parse_args()

    files = sorted((args.data / "photos").iterdir())[: CASES[-1][0]]
    described = [describe(np.asarray(decode(file.read_bytes(), 96))) for file in files]
    similarity = similarities(np.array(described))
    with TemporaryDirectory() as scratch:
        python = peer_python(args.peer or Path(scratch) / "peer")
        print("| Photos | k | Ours, CPU | PAM, CPU | Faster | Loss above PAM's | Worst seed |")
        print("|---|---|---|---|---|---|---|")
        for count, k in CASES:
            print(compare(similarity[:count, :count], k, python, Path(scratch)))


if __name__ == "__main__":
    main()
