"""Reading a comparison's stored pages into flat arrays, without an object for each row."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from django.db.models import TextField
from django.db.models.functions import Cast

from evaluation.results.columns import batches
from evaluation.results.loading import Flags, Results, UnreadableAnswer
from evaluation.stats.clicks import Floats, Indices

ROWS_AT_ONCE = 100  # few, so that their lists are freed before the garbage collector looks at them
FIGURE_TYPES = {int, float, type(None)}

# Takes (votes, images, questions) figures, and says which votes a rater could have given.
Possible = Callable[[Floats], Flags]


@dataclass(frozen=True)
class Shown:
    """A row for each pair, or each single image, that was on a page."""

    rater_id: Indices
    page: Indices
    item_id: Indices  # (rows, images)
    figures: Floats  # (rows, images, questions), with NaN where there is none


def read_pages(results: Results, images: int, questions: int, possible: Possible) -> Shown:
    """Read the pages that count, each of which holds votes on so many `images` at a time."""
    as_text = (Cast(name, TextField()) for name in ("order", "answer"))
    rows = results.answers().values_list("rater", "number", *as_text)
    parts = [parse([], images, questions)]
    for batch in batches(rows, ROWS_AT_ONCE):
        try:
            parts.append(parse(batch, images, questions))
        except ValueError:
            rater, number, *_ = next(row for row in batch if not parses(row, images, questions))
            raise unreadable(results, rater, number) from None
    rater, page, count, item, figures = map(np.concatenate, zip(*parts, strict=True))
    shown = Shown(
        rater.repeat(count // images),
        page.repeat(count // images),
        item.reshape(-1, images),
        figures.reshape(-1, images, questions),
    )
    refuse_unless(possible(shown.figures), shown, results)
    return shown


def parse(pages: list[tuple[Any, ...]], images: int, questions: int) -> tuple[Any, ...]:
    """Raters, page numbers, counts of images, items and figures. Raises ValueError."""
    raters, numbers, orders, answers = zip(*pages, strict=True) if pages else ((),) * 4
    try:
        shown, given = (json.loads(f"[{','.join(texts)}]") for texts in (orders, answers))
        counts = list(map(len, shown))
        per_image = list(chain.from_iterable(given))
        if None in per_image:  # it was never seen
            per_image = [[None] * questions if one is None else one for one in per_image]
        figures = list(chain.from_iterable(per_image))
        if (
            counts != list(map(len, given))
            or any(count % images for count in set(counts))
            or set(map(len, per_image)) - {questions}
            or set(map(type, figures)) - FIGURE_TYPES
        ):
            raise ValueError("The answers do not fit their pages.")
        return (
            np.array(raters, np.int64),
            np.array(numbers, np.int32),
            np.array(counts, np.int32),
            np.fromiter(chain.from_iterable(shown), np.int64),
            np.array(figures, float),
        )
    except (TypeError, OverflowError) as error:
        raise ValueError(error) from error


def parses(page: tuple[Any, ...], images: int, questions: int) -> bool:
    try:
        parse([page], images, questions)
    except ValueError:
        return False
    return True


def refuse_unless(sound: Flags, shown: Shown, results: Results) -> None:
    if not sound.all():
        row = sound.argmin()
        raise unreadable(results, shown.rater_id[row], shown.page[row])


def unreadable(results: Results, rater_id: int, page: int) -> UnreadableAnswer:
    rater = results.study.raters.get(pk=int(rater_id))
    return UnreadableAnswer(results.study, rater.pseudonym, int(page))
