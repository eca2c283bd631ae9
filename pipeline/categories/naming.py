"""One rule for every way of making or renaming a category.

Names that differ only in letter case or spacing are one name, and the drawn sample yields its
names to the user's own categories.
"""

from collections.abc import Iterable
from itertools import count

from django.db import connection, transaction

from pipeline.boxes.moving import tie_boxes
from pipeline.errors import UserError
from pipeline.models import Category, KeptOut
from pipeline.names import Spellings, category_name, name_key

ADVISORY_LOCK = int.from_bytes(b"names")


class NameTaken(UserError):
    def __init__(self, holder: Category) -> None:
        super().__init__(f"There is a category “{holder}” already; merge this one into it instead.")
        self.holder = holder


def lock_names() -> None:
    """Until the transaction ends. SQLite has one writer at a time anyway."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [ADVISORY_LOCK])


class CategoryNames:
    """The categories as they are now. Nobody else can name one until the transaction ends."""

    def __init__(self) -> None:
        lock_names()
        self._by_name = {category.name: category for category in Category.objects.all()}
        self._spellings = Spellings(self._by_name)

    def holder(self, name: str) -> Category | None:
        return self._by_name.get(self._spellings.find(name) or "")

    def own(self, name: str) -> Category:
        """The user's category of this name, made if need be."""
        holder = self.holder(name)
        if holder and not holder.is_sample:
            return holder
        return self.give(name, Category())

    def sample(self, name: str) -> Category:
        if (holder := self.holder(name)) and not holder.is_sample:
            return self.sample(f"{name} (sample)")
        return holder or self.give(name, Category(is_sample=True))

    def give(self, name: str, category: Category) -> Category:
        if (holder := self.holder(name)) and holder != category:
            if category.is_sample or not holder.is_sample:
                raise NameTaken(holder)
            others = (f"{holder} (sample{f' {n}' if n > 1 else ''})" for n in count(1))
            self.give(next(other for other in others if not self.holder(other)), holder)
        self._by_name.pop(category.name, None)
        category.name = name
        category.save(update_fields=["name"] if category.pk else None)
        KeptOut.objects.filter(waits_for=name_key(name)).update(category=category, waits_for="")
        self._by_name[name] = category
        self._spellings.add(name)
        return category


@transaction.atomic
def categories_named(names: Iterable[str], is_sample: bool = False) -> dict[str, Category]:
    """A category for each name, made if need be."""
    known = CategoryNames()
    return {name: known.sample(name) if is_sample else known.own(name) for name in names}


@transaction.atomic
def edit_category(category: Category, name: str, description: str, group: str) -> None:
    known = CategoryNames()
    if (name := category_name(name)) != category.name:
        tie_boxes(category, name)
        known.give(name, category)
    category.description, category.group = description, group
    category.save(update_fields=["description", "group"])
