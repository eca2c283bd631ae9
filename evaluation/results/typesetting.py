"""Dividing a table so that each part fits an ordinary page, with no package but booktabs.

Widths are estimates in ems, for Computer Modern at the size `\\small`.
"""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from evaluation.results.lettering import columns, wrap

Row = Sequence[str]

PAGE_WIDTH = 36.0  # the article class leaves 345 pt, and this keeps a little of that spare
GAP, TIGHT_GAP = 1.35, 0.65  # between two columns: LaTeX's own, and with a tabcolsep of 3 pt
LEAST_NAME_WIDTH, LEAST_HEADING_WIDTH = 7.0, 7.0
LINES_A_PAGE, FEWEST_LINES = 38, 10
PAGE_HEIGHT, LINE_HEIGHT, TIGHT_LINE_HEIGHT = 515, 11, 12.7  # points; the first is less the rules
CAPTION_WIDTH, CAPTION_LINE_HEIGHT = 34, 12
WIDTHS = {
    **dict.fromkeys('abcdeghknopquvxyz0123456789$*_"`{}\\/^~?–', 0.56),
    **dict.fromkeys("0123456789", 0.5),
    **dict.fromkeys("fijlrst.,:;!'()[]|- ", 0.39),
    **dict.fromkeys("., ", 0.31),
    **dict.fromkeys("ABCDEFGHIJKLNOPQRSTUVXYZw−+=<>#&@", 0.79),
}
WIDEST = 1.05


def width(text: str) -> float:
    return sum(WIDTHS.get(character, WIDEST) for character in text if columns(character))


def wrapped(text: str, room: float) -> list[str]:
    return [text] if width(text) <= room else wrap(text, room, width) or [""]


def parts(
    header: Row, rows: Sequence[Row], names: int, caption: str, tight: bool
) -> Iterator[tuple[list[Row], list[Row]]]:
    """Each part's lines of header and of body. All repeat the first `names` columns."""
    gap, most_lines = TIGHT_GAP if tight else GAP, _lines_beside(caption, tight)
    widths = [max(map(width, column)) for column in zip(header, *rows, strict=True)]
    for at in range(names, len(header)):  # a heading can take several lines; a figure cannot
        figures = max((width(row[at]) for row in rows), default=0)
        widths[at] = max(figures, min(widths[at], LEAST_HEADING_WIDTH))
    for group in _side_by_side(widths, names, gap):
        shown = [*range(names), *group]
        room = PAGE_WIDTH - gap * len(shown) - sum(widths[at] for at in group)
        rooms = [*_shared(room, widths[:names]), *(widths[at] for at in group)]
        head, *body = (_lines([row[at] for at in shown], rooms) for row in (header, *rows))
        page: list[Row] = []
        for lines in body:
            if page and len(head) + len(page) + len(lines) > most_lines:
                yield head, page
                page = []
            page += lines
        yield head, page


def _lines_beside(caption: str, tight: bool) -> int:
    room = PAGE_HEIGHT - CAPTION_LINE_HEIGHT * (width(caption) / CAPTION_WIDTH + 1)
    lines = int(room / (TIGHT_LINE_HEIGHT if tight else LINE_HEIGHT))
    return max(FEWEST_LINES, min(LINES_A_PAGE, lines))


def _side_by_side(widths: list[float], names: int, gap: float) -> Iterator[list[int]]:
    """As many columns of figures at a time as leave the names some room."""
    room = PAGE_WIDTH - sum(gap + min(each, LEAST_NAME_WIDTH) for each in widths[:names])
    group: list[int] = []
    for at in range(names, len(widths)):
        if group and sum(gap + widths[each] for each in [*group, at]) > room:
            yield group
            group = []
        group.append(at)
    yield group


def _shared(room: float, wanted: list[float]) -> list[float]:
    """Equal shares, where what a narrow column does not need goes to the others."""
    given = {}
    for done, at in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        given[at] = min(wanted[at], room / (len(wanted) - done))
        room -= given[at]
    return [given[at] for at in range(len(wanted))]


def _lines(cells: Row, rooms: list[float]) -> list[Row]:
    return list(zip_longest(*map(wrapped, cells, rooms), fillvalue=""))
