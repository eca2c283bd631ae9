"""How many copies the near-copy check finds, whether it merges different photos, and its cost.

python -m benchmarks.near_copies [DATA]
"""

import argparse
import time
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from pipeline.sources.sample import CATEGORIES, draw_pool
from pipeline.vision.fingerprint import SIDE, Fingerprint, find_copies, fingerprinted

COPIES = {
    "Halved, JPEG quality 75": (2, Image.Resampling.BICUBIC, "JPEG", 75),
    "Halved, JPEG quality 30": (2, Image.Resampling.LANCZOS, "JPEG", 30),
    "Halved without smoothing, JPEG quality 70": (2, Image.Resampling.NEAREST, "JPEG", 70),
    "Quartered, WebP quality 60": (4, Image.Resampling.BILINEAR, "WEBP", 60),
    "Full size, JPEG quality 30": (1, Image.Resampling.NEAREST, "JPEG", 30),
}


def copy(data, divisor, resampling, format, quality):
    picture, file = Image.open(BytesIO(data)).convert("RGB"), BytesIO()
    size = picture.width // divisor, picture.height // divisor
    picture.resize(size, resampling).save(file, format, quality=quality)
    return file.getvalue()


def prints_of(files):
    return [Fingerprint(d.picture.tobytes(), d.width, d.height) for d in map(fingerprinted, files)]


def report(label, files, prints, originals):
    """Files past the first `originals` are copies of those, in order."""
    found = find_copies(prints, files.__getitem__)
    right = sum(index % originals == other % originals for index, other in found.items())
    made = len(files) - originals
    share = f"{right:,} of {made:,}" if made else ""
    print(f"| {label} | {share} | {len(found) - right} |", flush=True)


def search_microseconds(prints, count):
    """CPU per photo to search a pool whose fingerprints are blends of real ones."""
    rng = np.random.default_rng(0)
    real = np.array([list(each.fingerprint) for each in prints], dtype=np.uint8)
    first, second = real[rng.integers(len(real), size=(2, count))]
    blends = (first * np.float32(0.7) + second * np.float32(0.3)).reshape(count, SIDE, SIDE, 3)
    blends += rng.normal(0, 8, blends.shape)
    pool = [Fingerprint(each.tobytes(), 500, 375) for each in blends.clip(0, 255).astype(np.uint8)]
    start = time.process_time()
    find_copies(pool, read=None)  # The noise keeps every pair too far apart for a close look.
    return (time.process_time() - start) / count * 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    paths = sorted((parser.parse_args().data / "photos").iterdir())
    photos = list(dict.fromkeys(path.read_bytes() for path in paths))  # A few files are identical.
    prints = prints_of(photos)
    print("| Pool | Copies found | Different photos merged |\n|---|---|---|")
    report(f"{len(photos):,} photos alone", photos, prints, len(photos))
    for label, recipe in COPIES.items():
        copies = [copy(data, *recipe) for data in photos]
        report(label, photos + copies, prints + prints_of(copies), len(photos))
    drawn = [data for category in CATEGORIES for _, data in draw_pool(category, 200)]
    report(f"{len(drawn):,} drawn scenes alone", drawn, prints_of(drawn), len(drawn))
    print("\n| Photos in the pool | Search, µs of CPU per photo |\n|---|---|")
    for count in (10_000, 100_000):
        print(f"| {count:,} | {search_microseconds(prints, count):.0f} |")


if __name__ == "__main__":
    main()
