"""How users name categories, methods and photos."""

from collections.abc import Iterable
from operator import index
from typing import TYPE_CHECKING, Any

from iconic_client.connection import Connection
from iconic_client.errors import IconicError

if TYPE_CHECKING:
    import pandas as pd

Names = str | Iterable[str] | None


def chosen(names: Names) -> list[str]:
    """None means all. An empty list, as a filter may leave, must not."""
    if names is None:
        return []
    if not (found := [names] if isinstance(names, str) else list(names)):
        raise IconicError("The list of names is empty; give some, or None for all.")
    return found


def ids_of(photos: Any) -> list[int]:
    """From a data frame, a row of one, an id or several."""
    if hasattr(photos, "keys") and "photo_id" in photos.keys():  # noqa: SIM118
        photos = photos["photo_id"]
    given = list(photos) if isinstance(photos, Iterable) else [photos]
    if any(isinstance(one, bool) for one in given):  # True would pass for photo 1
        raise IconicError("That is a mask, not photos; give the rows, as in frame[mask].")
    try:
        return [index(one) for one in given]
    except TypeError:
        raise IconicError("Give a photo_id, or a data frame or row that has that column.") from None


def id_of(photo: Any) -> int:
    if len(ids := ids_of(photo)) != 1:
        raise IconicError(f"Give one photo, not {len(ids):,}.")
    return ids[0]


def gallery(frame: "pd.DataFrame", connection: Connection, **options: int) -> "pd.DataFrame":
    from iconic_client.gallery import Gallery

    return Gallery.of(frame, connection, **options)
