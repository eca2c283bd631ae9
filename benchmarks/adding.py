"""CPU per photo for `iconic add`, by kind of source, beside a bare Pillow decode.

python benchmarks/adding.py [DATA] [--count N]
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from PIL import Image

PHONE_PHOTOS = 60
# Runs in one process what the command shares among workers, so that all CPU can be counted.
ADD = """
import sys, time, django
django.setup()
from pipeline.upgrade import upgrade_database
from tests.importing import add
upgrade_database()
start = time.process_time()
job = add(sys.argv[1], "all")
assert job.status == "done", job.error
print(time.process_time() - start, job.totals["added"])
"""


def make_photos(data, folder, count, size):
    """Distinct JPEGs, each a mosaic of four of the data's photos."""
    rng = random.Random(0)
    paths = rng.sample(sorted((data / "photos").iterdir()), 400)
    tiles = [Image.open(path).convert("RGB").resize((250, 188)) for path in paths]
    folder.mkdir()
    for number in range(count):
        mosaic = Image.new("RGB", (500, 376))
        for corner in ((0, 0), (250, 0), (0, 188), (250, 188)):
            mosaic.paste(rng.choice(tiles), corner)
        mosaic.resize(size).save(folder / f"{number}.jpg", quality=90)
    return folder


def decode_seconds(folder):
    paths = list(folder.iterdir())[:2000]
    start = time.process_time()
    for path in paths:
        Image.open(path).convert("RGB")
    return (time.process_time() - start) / len(paths)


def report(label, source, folder):
    data = source.with_name("data")
    settings = {"ICONIC_DATA_DIR": str(data), "DJANGO_SETTINGS_MODULE": "iconic_site.settings"}
    output = subprocess.check_output([sys.executable, "-c", ADD, source], env=os.environ | settings)
    shutil.rmtree(data)
    seconds, added = map(float, output.split())
    each, bare = seconds / added, decode_seconds(folder)
    print(f"| {label} | {added:,.0f} | {each * 1e3:.2f} | {bare * 1e3:.2f} | {each / bare:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--count", type=int, default=10_000)
    options = parser.parse_args()
    print("| Source | Photos | Adding, ms | Bare decode, ms | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = make_photos(options.data, Path(name, "web"), options.count, (500, 376))
        report("Folder of 500 px JPEGs", folder, folder)
        with zipfile.ZipFile(Path(name, "web.zip"), "w") as archive:
            for path in folder.iterdir():
                archive.write(path, path.name)
        report("The same as a zip", Path(name, "web.zip"), folder)
        folder = make_photos(options.data, Path(name, "phone"), PHONE_PHOTOS, (4000, 3000))
        report("Folder of 12-megapixel JPEGs", folder, folder)


if __name__ == "__main__":
    main()
