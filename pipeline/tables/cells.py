"""Encoding a batch of rows a column at a time. Long tables repeat a few values very often."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

# Others can be equal and yet be written differently, as 1, 1.0 and True are.
ALIKE_IF_EQUAL = {str, int, type(None)}


def encoded_rows(
    rows: Sequence[Sequence[Any]], encoders: Sequence[Callable[[Any], str]]
) -> Iterator[tuple[str, ...]]:
    """Each row's cells as text. There is an encoder for each column."""
    columns = zip(zip(*rows, strict=True), encoders, strict=True)
    return zip(*(_encoded(column, encode) for column, encode in columns), strict=True)


def _encoded(column: Sequence[Any], encode: Callable[[Any], str]) -> Iterable[str]:
    if not ALIKE_IF_EQUAL.issuperset(map(type, column)):
        return map(encode, column)
    return map({cell: encode(cell) for cell in set(column)}.__getitem__, column)
