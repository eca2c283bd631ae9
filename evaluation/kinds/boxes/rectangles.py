"""The answer about a photo: [x0, y0, x1, y1] in fractions, or [] if there is nothing to draw."""

from typing import Any

from django.http import QueryDict

from evaluation.languages import say
from pipeline.errors import UserError
from pipeline.vision import overlap

Rectangle = list[float]
SMALLEST_SIDE = 0.01


def is_rectangle(value: Any) -> bool:
    match value:
        case []:
            return True
        case [x0, y0, x1, y1] if all(isinstance(edge, int | float) for edge in value):
            return 0 <= x0 < x1 <= 1 and 0 <= y0 < y1 <= 1
    return False


def read_rectangle(posted: QueryDict) -> Rectangle:
    if "none" in posted:
        return []
    try:
        x0, y0, x1, y1 = box = [round(float(edge), 5) for edge in posted.get("box", "").split(",")]
    except ValueError:
        raise UserError(say("draw_something")) from None
    if not is_rectangle(box) or min(x1 - x0, y1 - y0) < SMALLEST_SIDE:
        raise UserError(say("bad_rectangle"))
    return box


def area(rectangle: Rectangle | None) -> float:
    return overlap.area(rectangle) if rectangle else 0
