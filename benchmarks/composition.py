"""Score the shipped composition model's boxes, and time the array code of `full` on one core.

python -m benchmarks.composition [DATA]
"""

import argparse
import os
import time
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")

import numpy as np
from PIL import Image

from pipeline.tables.read import read_table
from pipeline.vision.clusters import cluster
from pipeline.vision.composition.cues import SIDE
from pipeline.vision.composition.model import CompositionModel
from pipeline.vision.decode import decode
from pipeline.vision.distinctiveness import apply_filter, foreign_shares
from pipeline.vision.geometric_blur import describe, similarities
from pipeline.vision.overlap import iou

ROOT = Path(__file__).resolve().parents[1]
MODEL = CompositionModel.from_bytes((ROOT / "pipeline/vision/composition.npz").read_bytes())
EDGES = ("x0", "y0", "x1", "y1")
FITTED, KEPT = 500, 1000


def compose(data: bytes) -> tuple[float, ...]:
    return MODEL.compose(np.asarray(decode(data, SIDE))).box


def report_boxes(data: Path) -> None:
    rows = list(read_table(data / "layouts.csv", ["file", *EDGES]))
    truth = np.array([[row.number(edge) for edge in EDGES] for row in rows])
    boxes = {
        "Composition model": [compose((data / r.text("file")).read_bytes()) for r in rows[FITTED:]],
        "One constant box": np.median(truth[:FITTED], axis=0),
    }
    print(f"| Boxes on the last {len(rows) - FITTED} photos | Mean IoU | IoU of 0.5 or more |")
    print("|---|---|---|")
    for name, predicted in boxes.items():
        overlaps = iou(predicted, truth[FITTED:])
        print(f"| {name} | {overlaps.mean():.3f} | {(overlaps >= 0.5).mean():.1%} |")


def at_500_pixels(file: Path) -> bytes:
    picture, jpeg = Image.open(file).convert("RGB"), BytesIO()
    size = [round(side * 500 / max(picture.size)) for side in picture.size]
    picture.resize((size[0], size[1])).save(jpeg, "JPEG", quality=90)
    return jpeg.getvalue()


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def report_speed(data: Path) -> None:
    files = [at_500_pixels(file) for file in sorted((data / "photos").iterdir())[: 2 * KEPT]]
    _, bare = timed(lambda: [Image.open(BytesIO(file)).load() is None for file in files])
    boxes, composing = timed(lambda: [compose(file) for file in files])
    pairs = zip(files, boxes, strict=True)
    described, describing = timed(
        lambda: np.array([describe(np.asarray(decode(file, 96)), box) for file, box in pairs])
    )
    own, foreign = described[:KEPT], described[KEPT:]
    (within, across), comparing = timed(lambda: (similarities(own), similarities(own, foreign)))
    filtered, filtering = timed(
        lambda: apply_filter(foreign_shares(within, across, 20), 0.5, 10, KEPT)
    )
    _, clustering = timed(lambda: cluster(within[filtered.survives][:, filtered.survives], 20, 0))

    each = 1000 / len(files)
    print("\n| Work on 500 px JPEGs | CPU |\n|---|---|")
    print(f"| Bare Pillow decode | {bare * each:.2f} ms a photo |")
    print(f"| Decode and composition | {composing * each:.2f} ms, {composing / bare:.2f} decodes |")
    print(f"| Descriptors of {KEPT:,} + {KEPT:,} photos, with their decodes | {describing:.1f} s |")
    print(f"| Their similarities | {comparing:.1f} s |")
    print(f"| Filter and clusters | {filtering + clustering:.1f} s |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=ROOT.parent / "shared" / "data")
    data = parser.parse_args().data
    report_boxes(data)
    report_speed(data)


if __name__ == "__main__":
    main()
