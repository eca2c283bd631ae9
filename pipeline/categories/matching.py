"""Finding categories by what they are called."""

from pipeline.models import Category
from pipeline.names import search_key


def matching_categories(words: str) -> list[int]:
    """The ids of those with every word in their name, description or group; by name first.

    Text is compared here, since SQLite knows the letter case of ASCII alone.
    """
    wanted = search_key(words).split()

    def has_words(text: str) -> bool:
        key = search_key(text)
        return all(word in key for word in wanted)

    categories = Category.objects.order_by("is_sample", "name")
    if not wanted:
        return list(categories.values_list("pk", flat=True))
    by_name, others = [], []
    for pk, name, *more in categories.values_list("pk", "name", "description", "group"):
        if has_words(name):
            by_name.append(pk)
        elif has_words(" ".join([name, *more])):
            others.append(pk)
    return by_name + others
