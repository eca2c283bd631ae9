"""Placing a file's boxes on their photos: slips are mended, but a misread file is refused."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.tables.boxes import ListedBox, Size
from pipeline.wording import counted

SLIGHTLY, FAR = 0.02, 0.15  # past an edge, as shares of the photo
FEWEST_FOR_A_PATTERN = 8


class Stray(NamedTuple):
    """A box that passes an edge of its photo."""

    listed: ListedBox
    size: Size
    before: float  # how far it passes the left or the top
    beyond: float  # the right or the bottom
    is_mostly_off: bool


@dataclass
class Placed:
    corners: list[list[float]]  # of each box, as fractions; empty if it covers nothing
    clipped: int = 0
    turned: int = 0

    def notes(self) -> list[str]:
        empty = self.corners.count([])
        said = {
            f"Clipped {counted(self.clipped, 'box', 'es')} at the photo’s edge.": self.clipped,
            f"Turned {counted(self.turned, 'box', 'es')} drawn backwards.": self.turned,
            f"Left out {counted(empty, 'empty box', 'es')}.": empty,
        }
        return [sentence for sentence, count in said.items() if count]


def place(boxes: Sequence[ListedBox], upright: Callable[[int], Size]) -> Placed:
    """Turn and clip a file's boxes. `upright(index)` is a box's photo's size, if that is needed."""
    placed, strays, given = Placed([]), [], []
    for index, box in enumerate(boxes):
        if box.is_a_click:
            placed.corners.append([])
            continue
        if box.fits_any_photo:
            given.append(box.corners)
            placed.corners.append(box.corners)
            continue
        size = box.drawn_on(upright(index))
        given.append(corners := box.fractions(size))
        (x0, x1), (y0, y1) = sorted(corners[::2]), sorted(corners[1::2])
        inside = [round(min(max(edge, 0.0), 1.0), 5) for edge in (x0, y0, x1, y1)]
        width, height = inside[2] - inside[0], inside[3] - inside[1]
        before, beyond = -min(x0, y0), max(x1, y1) - 1
        if is_stray := round(max(before, beyond), 5) > 0:
            is_mostly_off = width < (x1 - x0) / 2 or height < (y1 - y0) / 2
            strays.append(Stray(box, size, before, beyond, is_mostly_off))
        if width and height:
            placed.clipped += is_stray
            placed.turned += box.is_backwards
        placed.corners.append(inside if width and height else [])
    _refuse_other_units(strays, len(given))
    _refuse_sizes_for_corners(boxes, given, placed.turned)
    return placed


def _refuse_other_units(strays: list[Stray], total: int) -> None:
    """A hand slips now and then, and over any edge. Wrong units push many right and down."""
    mostly_off = [one for one in strays if one.is_mostly_off]
    far = [one for one in strays if max(one.before, one.beyond) > FAR]
    beyond = [one for one in strays if one.beyond > SLIGHTLY]
    lopsided = len(beyond) - sum(one.before > SLIGHTLY for one in strays)
    if len(mostly_off) > total / 20:
        suspects = mostly_off
    elif len(far) > total / 2 or len(far) > max(2, total / 10):
        suspects = far
    elif lopsided > max(3, total / 4):
        suspects = beyond
    else:
        return
    others = len(suspects) - 1
    likewise = f", like {counted(others, 'other')}" if others else ""
    raise suspects[0].listed.error(
        f"the box is not inside the photo{likewise}; give fractions from 0 to 1 throughout, "
        f"or pixels within {suspects[0].size}"
    )


def _refuse_sizes_for_corners(
    boxes: Sequence[ListedBox], given: list[list[float]], turned: int
) -> None:
    """Widths and heights in the place of x1 and y1 make many boxes look drawn backwards."""
    if turned <= len(given) / 5 or len(set(map(tuple, given))) < FEWEST_FOR_A_PATTERN:
        return
    spans = [span for x, y, width, height in given for span in ((x, width), (y, height))]
    from_corner = all(start + length <= 1 + SLIGHTLY for start, length in spans)
    from_centre = all(abs(centre - 0.5) + length / 2 <= 0.5 + SLIGHTLY for centre, length in spans)
    if from_corner or from_centre:
        raise next(box for box in boxes if box.is_backwards).error(
            "x1 and y1 seem to be widths and heights throughout; give the right and bottom edges"
        )
