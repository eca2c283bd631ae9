"""Whether a JPEG is whole.

libjpeg paints over missing or garbled data with only a warning, which Pillow drops and simplejpeg
reports. It reports just the first, so whatever draws a harmless one is taken out beforehand.
Markers are those of ITU-T T.81, table B.1.
"""

import re
from contextlib import suppress
from typing import Any, NamedTuple

import simplejpeg
from PIL import Image

from pipeline.vision.decoding.damage import Damaged

START, END = b"\xff\xd8", b"\xff\xd9"
HUFFMAN_TABLES, SCAN = 0xC4, 0xDA
SEQUENTIAL_FRAMES, PROGRESSIVE_FRAMES = (0xC0, 0xC1), (0xC2, 0xCA)
METADATA = {*range(0xE0, 0xF0), 0xFE}
MARKER = re.compile(rb"\xff[\xc0-\xcf\xd8-\xfe]")  # restart markers are part of their scan
EVERY_COEFFICIENT = bytes([0, 63, 0])  # as a scan's header ends, in a sequential file

HOLE = bytes(32)
DAMAGE = ("Corrupt JPEG data", "Premature end", "Inconsistent progression")
# Cameras leave a few spare bytes before a marker. Garbled data mostly leaves many more.
SPARE_BYTES = re.compile(r"\b[1-7] extraneous bytes before marker 0xd[0-7]")
SPARE_BYTES_AT_END = re.compile(r"\b(\d|1[0-6]) extraneous bytes before marker 0xd9")


class Segment(NamedTuple):
    marker: int
    header: bytes
    coded: bytes  # what follows the header of a scan


def with_end_marker(data: bytes) -> bytes:
    """Pillow refuses a JPEG that lacks it, even a whole one."""
    if not data.startswith(START) or data.endswith(END):
        return data
    return data if data.rfind(END) > data.rfind(bytes([0xFF, SCAN])) else data + END


def load_whole(data: bytes, file: Any) -> Image.Image:
    """The pixels of an opened file, at its drafted size. Raises Damaged if any are made up."""
    # Most files give no ground for doubt, and need not be taken apart.
    if not file.info.get("progressive") and data.find(HOLE, file.fp.tell()) < 0:
        with suppress(ValueError):
            return _strictly_decoded(data, file)
    (*segments, last), has_end = _segments(data)
    # Zeros at the end are mostly padding, but they can be a flat stretch of the picture.
    padding = len(last.coded) - len(last.coded.rstrip(b"\0"))
    if padding > 2:
        with suppress(Damaged):
            trimmed = last._replace(coded=last.coded[: 2 - padding])
            return _load([*segments, trimmed], has_end, file)
    return _load([*segments, last], has_end, file)


def _load(segments: list[Segment], has_end: bool, file: Image.Image) -> Image.Image:
    markers = {segment.marker for segment in segments}
    if markers.intersection(SEQUENTIAL_FRAMES):
        if _has_hole(segments):
            raise Damaged
        segments = [_with_sequential_header(segment) for segment in segments]
    elif markers.intersection(PROGRESSIVE_FRAMES) and _lacks_scans(segments, len(file.getbands())):
        raise Damaged
    parts = (part for marker, *rest in segments for part in (bytes([0xFF, marker]), *rest))
    try:
        return _strictly_decoded(b"".join([START, *parts, END]), file)
    except ValueError as warning:
        if _means_damage(str(warning), has_end):
            raise Damaged from warning
    file.load()
    return file


def _strictly_decoded(data: bytes, file: Image.Image) -> Image.Image:
    """Raises ValueError with libjpeg's first warning."""
    colours = {"L": "GRAY", "CMYK": "CMYK"}.get(file.mode, "RGB")
    pixels = simplejpeg.decode_jpeg(data, colours, min_width=file.width, min_height=file.height)
    # Adobe's marker, which `data` may have lost, can give the numbers another meaning.
    is_plain = file.mode != "CMYK" and file.info.get("adobe_transform", 1) == 1
    if is_plain and pixels.shape[1::-1] == file.size:
        return Image.frombytes(file.mode, file.size, pixels.data)
    file.load()
    return file


def _means_damage(warning: str, has_end: bool) -> bool:
    if SPARE_BYTES_AT_END.search(warning):
        return False
    if SPARE_BYTES.search(warning) or not warning.startswith(DAMAGE):
        return not has_end  # It says nothing of the rest of the file, which Pillow has to judge.
    return True


def _segments(data: bytes) -> tuple[list[Segment], bool]:
    """The first picture's segments, without metadata or stray bytes; whether its end is marked."""
    segments = []
    found = MARKER.search(data, len(START))
    while found and found[0] not in (START, END):
        marker, start = found[0][1], found.end()
        end = start + int.from_bytes(data[start : start + 2])
        found = MARKER.search(data, end)
        if marker not in METADATA:
            coded = data[end : found.start() if found else None] if marker == SCAN else b""
            segments.append(Segment(marker, data[start:end], coded))
    return segments, bool(found and found[0] == END)


def _with_sequential_header(segment: Segment) -> Segment:
    """Some phones write zeros in these fields, which a sequential scan does not use."""
    if segment.marker != SCAN:
        return segment
    return segment._replace(header=segment.header[:-3] + EVERY_COEFFICIENT)


def _has_hole(segments: list[Segment]) -> bool:
    """Whether a sequential file has a run of zeros that cannot be a flat stretch.

    Zeros are valid code, so libjpeg may pass them. They repeat the first symbol of each Huffman
    table, and that makes flat blocks only if it is "end of block" in every AC table.
    """
    if not any(HOLE in segment.coded for segment in segments):
        return False
    first_symbols = set()
    for tables in (one.header[2:] for one in segments if one.marker == HUFFMAN_TABLES):
        while tables:
            if tables[0] >> 4:
                first_symbols.add(tables[17])
            tables = tables[17 + sum(tables[1:17]) :]
    return first_symbols != {0}


def _lacks_scans(segments: list[Segment], components: int) -> bool:
    """Whether a progressive file ends before the last bit of every coefficient that it began."""
    bits_to_come: dict[tuple[int, int], int] = {}
    for header in (segment.header for segment in segments if segment.marker == SCAN):
        first, last, bits = header[-3:]
        for component in header[3:-3:2]:
            bits_to_come |= {(component, at): bits & 15 for at in range(first, last + 1)}
    return len(bits_to_come) < 64 * components or any(bits_to_come.values())
