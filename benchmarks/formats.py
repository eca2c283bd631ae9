"""Whether every file of the data's format collection decodes upright, at its stated size.

python -m benchmarks.formats [DATA] [--sheet FILE]
"""

import argparse
from pathlib import Path

from PIL import Image, ImageOps

from pipeline.tables.read import read_table
from pipeline.vision.decode import decode
from pipeline.vision.fingerprint import fingerprinted

TILE = 140


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--sheet", type=Path, help="save a contact sheet, to check the colours")
    options = parser.parse_args()
    sides = ("upright_width", "upright_height")
    rows = list(read_table(options.data / "formats/manifest.csv", ("file", *sides)))
    sheet, right = Image.new("RGB", (10 * TILE, -(-len(rows) // 10) * TILE), "grey"), 0
    for number, row in enumerate(rows):
        data = (options.data / row.text("file")).read_bytes()
        picture = decode(data)
        right += picture.size == fingerprinted(data)[1:3] == tuple(map(row.integer, sides))
        corner = number % 10 * TILE, number // 10 * TILE
        sheet.paste(ImageOps.contain(picture, (TILE - 8, TILE - 8)), corner)
    if options.sheet:
        sheet.save(options.sheet)
    print(f"| Files | At their upright size |\n|---|---|\n| {len(rows)} | {right} |")


if __name__ == "__main__":
    main()
