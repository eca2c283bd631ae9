"""Which category an imported box is of."""

from functools import cache
from typing import NamedTuple

from pipeline.errors import UserError
from pipeline.imports.box_photos import KnownPhoto
from pipeline.models import Box, Category
from pipeline.names import name_key


class BoxLabel(NamedTuple):
    category: int | None
    key: str


NO_LABEL = BoxLabel(None, "")


class Labels:
    def __init__(self, meanings: str = "") -> None:
        """`meanings` has lines of LABEL=CATEGORY. No category means each photo's own."""
        self._key = cache(name_key)
        rows = Category.objects.order_by("-is_sample").values_list("pk", "name")
        self._by_id = {pk: BoxLabel(pk, name_key(name)) for pk, name in rows}
        # The label “object”, like “sky”, only gives the subject.
        self._by_key = {Box.Subject.OBJECT.value: NO_LABEL}
        self._by_key |= {label.key: label for label in self._by_id.values()}
        self._by_key |= dict(map(self._meaning, filter(str.strip, meanings.splitlines())))

    def _meaning(self, line: str) -> tuple[str, BoxLabel]:
        label, equals, name = line.partition("=")
        if not equals:
            raise UserError(f"“{line[:100]}” names no category; write it as LABEL=CATEGORY.")
        if name.strip() and name_key(name) not in self._by_key:
            raise UserError(f"There is no category “{name.strip()[:100]}”; check its spelling.")
        return name_key(label), self._by_key.get(name_key(name), NO_LABEL)

    def of(self, label: str, photos: list[KnownPhoto]) -> BoxLabel:
        """Its own label or, without one, the category of the photo that it names, if only one."""
        key = self._key(label)
        if (given := self._by_key.get(key, BoxLabel(None, key))) != NO_LABEL:
            return given
        categories = {photo.category_id for photo in photos}
        return self._by_id.get(categories.pop(), NO_LABEL) if len(categories) == 1 else NO_LABEL
