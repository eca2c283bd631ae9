"""Which edited copies a split keeps with their originals, what else it groups, and its cost.

python -m benchmarks.splits [DATA] [--sizes 100000 1000000]
"""

import argparse
import os
import time
from io import BytesIO
from pathlib import Path

import django
import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from evaluation.stats.splits import UNDEALT, deal
from pipeline.vision.copy_groups import find_links, group
from pipeline.vision.decode import decode
from pipeline.vision.fingerprint import fingerprinted

EDITED, PLANTED = 32, 1000


def cropped(picture, share):
    (width, height), near, far = picture.size, 0.3 * share, 0.7 * share
    return picture.crop((width * far, height * near, width * (1 - near), height * (1 - far)))


EDITS = {
    "A third of the size": lambda picture: picture.reduce(3),
    "Mirrored": ImageOps.mirror,
    "30% brighter": lambda picture: ImageEnhance.Brightness(picture).enhance(1.3),
    "Grey": lambda picture: picture.convert("L"),
    "A tenth of each side cropped": lambda picture: cropped(picture, 0.1),
    "A quarter of each side cropped": lambda picture: cropped(picture, 0.25),
}


def edited(data, edit):
    edit(Image.open(BytesIO(data)).convert("RGB")).save(file := BytesIO(), "JPEG", quality=75)
    return file.getvalue()


def describe(files):
    from pipeline.methods.deep.descriptors import glance_of
    from pipeline.methods.deep.model import feature_width, model_version

    glance, width = glance_of(model_version()), feature_width()
    prints = [np.frombuffer(fingerprinted(data).picture.tobytes(), np.uint8) for data in files]
    glances = (glance.compute(decode(data, glance.at_least), 0) for data in files)
    return np.array(prints), np.array([np.frombuffer(each, np.int8, width) for each in glances])


def groups(prints, contents):
    return group(find_links(prints, contents), np.full(len(prints), 8))


def copies(files, prints, contents):
    print("| Copy | Found with glances | By thumbnails alone |\n|---|---|---|")
    rows = np.random.default_rng(1).permutation(len(files))[:EDITED]
    for name, edit in EDITS.items():
        made = describe([edited(files[row], edit) for row in rows])
        a, b = np.concatenate([prints[rows], made[0]]), np.concatenate([contents[rows], made[1]])
        found = [np.equal(*groups(a, seen).reshape(2, -1)).sum() for seen in (b, 0 * b)]
        print(f"| {name} | {found[0]} of {EDITED} | {found[1]} of {EDITED} |", flush=True)
    sizes = np.bincount(groups(prints, contents))
    print(f"\n{sizes[sizes > 1].sum()} of {len(files):,} photos grouped, {sizes.max()} at most\n")


def blends(real, first, second, noise, rng):
    """Made-up photos with the spread of real ones."""
    limits, made = np.iinfo(real.dtype), np.empty((len(first), real.shape[1]), real.dtype)
    for rows in np.array_split(np.arange(len(first)), 1 + len(first) // 10_000):
        mix = (real[first[rows]] * 0.5 + real[second[rows]] * 0.5).astype(np.float32)
        made[rows] = (mix + rng.normal(0, noise, mix.shape)).clip(limits.min, limits.max)
    return made


def cost(prints, contents, size):
    """The planted copies are about as alike as crops of a tenth."""
    rng, some = np.random.default_rng(0), np.arange(PLANTED)
    parents = rng.integers(len(prints), size=(2, size))
    prints, contents = blends(prints, *parents, 12, rng), blends(contents, *parents, 20, rng)
    prints[-PLANTED:] = blends(prints, some, some, 10, rng)
    contents[-PLANTED:] = blends(contents, some, some, 18, rng)
    pairs = [np.r_[row, size - PLANTED + row] for row in some]
    near = [len(find_links(prints[pair], contents[pair]).first) > 0 for pair in pairs]
    start = time.process_time()
    found = groups(prints, contents)
    turn = rng.integers(2**63, size=size).astype(np.uint64)
    deal(found, np.arange(size) % 10, np.full(size, UNDEALT, np.int8), turn, (80, 10, 10))
    each = (time.process_time() - start) / size * 1000
    together = (found[:PLANTED] == found[-PLANTED:])[near]
    print(f"| {size:,} | {each:.2f} | {together.sum()} of {len(together)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--sizes", type=int, nargs="*", default=[8000, 20_000, 100_000])
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "iconic_site.settings")
    django.setup()
    paths = sorted((options.data / "photos").iterdir())
    files = list(dict.fromkeys(path.read_bytes() for path in paths))
    prints, contents = describe(files)
    copies(files, prints, contents)
    print("| Photos | ms of CPU a photo | Near pairs found |\n|---|---|---|")
    for size in options.sizes:
        cost(prints, contents, size)


if __name__ == "__main__":
    main()
