"""Finding categories by what they are called."""

from collections.abc import Iterable
from difflib import get_close_matches

from pipeline.errors import UserError
from pipeline.models import Category
from pipeline.models.photos import own_or_sample
from pipeline.names import Spellings, search_key


def default_categories() -> list[Category]:
    return own_or_sample(Category.objects.filter(pool_size__gt=0))


def find_categories(names: Iterable[str]) -> list[Category]:
    """The named categories or, with no names, the default ones."""
    known = {category.name: category for category in Category.objects.all()}
    if not known:
        raise UserError("There are no photos yet; add some with `iconic add`.")
    spellings = Spellings(known)
    found = []
    for name in names:
        if (spelling := spellings.find(name)) is None:
            closest = ", ".join(get_close_matches(name, known, n=5, cutoff=0))
            raise UserError(f"There is no category “{name}”; the closest are {closest}.")
        found.append(known[spelling])
    return list(dict.fromkeys(found)) or default_categories()


def matching_categories(words: str) -> list[int]:
    """The ids of those with every word in their name, description or group; by name first.

    Text is compared here, since SQLite knows the letter case of ASCII alone.
    """
    wanted = search_key(words).split()

    def has_words(text: str) -> bool:
        key = search_key(text)
        return all(word in key for word in wanted)

    categories = Category.objects.order_by("is_sample", "sort_key")
    if not wanted:
        return list(categories.values_list("pk", flat=True))
    by_name, others = [], []
    for pk, name, *more in categories.values_list("pk", "name", "description", "group"):
        if has_words(name):
            by_name.append(pk)
        elif has_words(" ".join([name, *more])):
            others.append(pk)
    return by_name + others
