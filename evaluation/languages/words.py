"""The texts of one study: a language's, under any that an admin has reworded."""

import json
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from gettext import GNUTranslations, c2py
from typing import TYPE_CHECKING

from evaluation.languages.offered import ENGLISH, LANGUAGES, Language
from evaluation.languages.texts import DEFAULTS, TEXTS
from evaluation.languages.texts.common import SAMPLE
from evaluation.languages.texts.comparison import SCALES
from evaluation.languages.texts.text import PLACEHOLDER
from pipeline.names import tidied_text

if TYPE_CHECKING:  # the catalogues are updated without a database
    from evaluation.models import Study, StudyCategory

# An admin's wording of a category goes by one of these, and its name.
CATEGORY, DESCRIPTION = "category:", "description:"
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
ISOLATED = "\u2068{}\u2069"  # as <bdi> does, but in titles and scripts too


@cache
def catalogue(language: Language) -> tuple[dict[str, str], Callable[[int], int]]:
    """Its texts, with a plural's forms as `name.form`; and which of its forms a count takes."""
    texts: dict[str, str] = {}
    plural = c2py(language.plurals.rule)
    if language is ENGLISH:
        for name, text in TEXTS.items():
            forms = {f"{name}.one": text.english, f"{name}.other": text.plural}
            texts |= forms if text.plural else {name: text.english}
        return texts, plural
    with language.catalogue.open("rb") as file:
        compiled = GNUTranslations(file)
    counts = {language.plurals.forms[plural(count)]: count for count in range(101)}
    for name, text in TEXTS.items():
        if text.plural:
            for form, count in counts.items():
                texts[f"{name}.{form}"] = compiled.npgettext(name, text.english, text.plural, count)
        else:
            texts[name] = compiled.pgettext(name, text.english)
    return texts, plural


def keys_of(name: str, language: Language) -> list[str]:
    """What a text goes by in a study's wording: its name, or one for each plural form."""
    return [f"{name}.{form}" for form in language.plurals.forms] if TEXTS[name].plural else [name]


class Words:
    def __init__(self, language: Language, wording: Mapping[str, str]) -> None:
        self.language, self.wording = language, wording
        translated, self.plural = catalogue(language)
        texts = {**translated, **wording}

        def named_text(found: re.Match[str]) -> str:
            return texts[found[1]] if found[1] in TEXTS else found[0]

        self.texts = {key: PLACEHOLDER.sub(named_text, texts[key]) for key in translated}

    def say(self, name: str, /, **values: object) -> str:
        """Plain text. A plural takes `count`."""
        if not values:
            return self.texts[name]
        if isinstance(count := values.get("count"), int):
            name = f"{name}.{self.language.plurals.forms[self.plural(count)]}"
        return PLACEHOLDER.sub(lambda found: self.set_in(values[found[1]]), self.texts[name])

    def set_in(self, value: object) -> str:
        """A value as it stands in a sentence, which may run the other way."""
        text = str(value)
        may_clash = self.language.direction == "rtl" or RIGHT_TO_LEFT.search(text)
        return ISOLATED.format(text) if may_clash and not text.isdigit() else text

    def check_word(self, word: str) -> str:
        return self.texts[f"check_{word.lower()}"]

    def stored(self, text: str) -> str:
        """A study's consent, instructions or question: translated while it is a default."""
        name = default_name(text)
        return self.texts[name] if name else text

    def labels(self, labels: Sequence[str]) -> tuple[str, ...]:
        """A scale's labels: translated if they are a ready scale's."""
        if names := label_names(labels):
            return tuple(name and self.texts[name] for name in names)
        return tuple(labels)

    def category(self, category: "StudyCategory") -> str:
        if own := self.wording.get(CATEGORY + category.name):
            return own
        name = f"sample_{category.name}"
        is_changed = name in SAMPLE and self.texts[name] != category.name
        return self.texts[name] if is_changed and is_sample(category) else category.name

    def description(self, category: "StudyCategory") -> str:
        return self.wording.get(DESCRIPTION + category.name, category.description)

    @property
    def reworded_count(self) -> int:
        """A plural's forms are one text. Those that only another language has are not in use."""
        used = (key for key in self.wording if key in self.texts or ":" in key)
        names = ((key, key.partition(".")[0]) for key in used)
        return len({name if name in TEXTS else key for key, name in names})

    @cached_property
    def for_scripts(self) -> str:
        """As JSON, which is safe inside a page."""
        texts = {
            key: text for key, text in self.texts.items() if TEXTS[key.partition(".")[0]].in_scripts
        }
        return json.dumps(texts, ensure_ascii=False).replace("<", "\\u003c")


def is_sample(category: "StudyCategory") -> bool:
    """A user's “balloon” may be another thing than the sample's."""
    return bool(category.source and category.source.is_sample)


def default_name(text: str) -> str | None:
    """Which default a stored text is. The first release stored text untidied."""
    return DEFAULTS.get(tidied_text(text))


def label_names(labels: Sequence[str]) -> list[str]:
    """If they are a ready scale's, or its ends with blanks between."""
    for scale in SCALES:
        first, *middle, last = scale
        for between in (middle, [""] * (len(labels) - 2)):
            names = [first, *between, last]
            if [name and scale[name].english for name in names] == list(labels):
                return names
    return []


def direction_of(text: str) -> str:
    """The way that most of its letters run; empty if it has none."""
    kinds = [unicodedata.bidirectional(char) for char in PLACEHOLDER.sub("", text)]
    leftward, rightward = kinds.count("R") + kinds.count("AL"), kinds.count("L")
    return "rtl" if leftward > rightward else "ltr" if rightward else ""


def words_of(study: "Study") -> Words:
    return words_in(study.language, tuple(study.wording.items()))


def quotable_words_of(study: "Study") -> Words:
    """For exports, which stay English: the standard texts, under an admin's own."""
    return words_in(ENGLISH.code, tuple(study.wording.items()))


@lru_cache(maxsize=128)
def words_in(code: str, wording: tuple[tuple[str, str], ...] = ()) -> Words:
    return Words(LANGUAGES[code], dict(wording))
