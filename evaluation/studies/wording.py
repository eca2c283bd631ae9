"""An admin's own wording of what raters read."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from evaluation.crowd.quality import CHECK_WORDS
from evaluation.kinds import kind_of
from evaluation.languages.offered import LANGUAGES, Language
from evaluation.languages.texts import GROUP_OF, TEXTS, common
from evaluation.languages.texts.text import PLACEHOLDER
from evaluation.languages.words import (
    CATEGORY,
    DESCRIPTION,
    catalogue,
    default_name,
    keys_of,
    words_in,
    words_of,
)
from evaluation.models import Study
from pipeline.errors import UserError
from pipeline.names import tidied_text
from pipeline.wording import counted, listed, quoted

LONGEST_TEXT, LONGEST_CONSENT, LONGEST_IN_ALL = 5_000, 20_000, 200_000


@dataclass(frozen=True)
class Row:
    """A text that a study shows, or one of its plural forms."""

    key: str
    group: str
    english: str
    standard: str  # what raters read unless it is reworded
    own: str
    note: str
    is_fixed: bool


def rows(study: Study) -> list[Row]:
    return [
        Row(key, group, english, standard, study.wording.get(key, ""), note, is_fixed(study, key))
        for key, group, english, standard, note in (*texts_of(study), *categories_of(study))
    ]


def texts_of(study: Study) -> Iterator[tuple[str, str, str, str, str]]:
    language = LANGUAGES[study.language]
    standard, plural = catalogue(language)
    used = {default_name(study.consent), default_name(study.instructions)}
    used |= {name for group in common.EVERY_KIND for name in group if name != "consent"}
    used |= {*kind_of(study).texts(study)}
    for name, text in TEXTS.items():
        for form, key in enumerate(keys_of(name, language) if name in used else ()):
            english, note = text.english, text.note
            if text.plural:
                counts = [str(count) for count in range(200) if plural(count) == form]
                english = text.english if key.endswith(".one") else text.plural
                note += f" For a count of {', '.join(counts[:4])}{'…' if counts[4:] else '.'}"
            yield key, GROUP_OF[name].title, english, standard[key], note.strip()


def categories_of(study: Study) -> Iterator[tuple[str, str, str, str, str]]:
    """Of a comparison's categories, raters read only the descriptions, which are its prompts."""
    standard, is_named = words_in(study.language), kind_of(study).lists_categories
    group = "Names of categories" if is_named else "Prompts"
    for one in study.categories.select_related("source"):
        if is_named:
            yield CATEGORY + one.name, group, one.name, standard.category(one), ""
        if one.description:
            yield DESCRIPTION + one.name, group, one.description, one.description, ""


def is_fixed(study: Study, key: str) -> bool:
    """The task must be the same for every rater. A button or a notice can be put right any time."""
    group = GROUP_OF.get(key.partition(".")[0])
    return not study.is_draft and (group is None or group.sets_task)


def reworded(study: Study, changes: Any) -> dict[str, str]:
    """The study's wording with these changes. An empty text gives the standard one back."""
    if not isinstance(changes, Mapping) or not all(isinstance(t, str) for t in changes.values()):
        raise UserError('wording: Give texts by their names, as in {"next": "Send"}.')
    language, wording = LANGUAGES[study.language], dict(study.wording)
    for name, typed in changes.items():
        text = tidied_text(typed)
        for key in keys_of(name, language) if name in TEXTS else [name]:
            if not text and key in wording:
                del wording[key]
            elif text != wording.get(key):
                require_sound(key, text, language)
                wording |= {key: text} if text else {}
    for key in wording.keys() & catalogue(language)[0].keys():  # the language may be a new one
        require_sound(key, wording[key], language)
    if sum(map(len, wording.values())) > LONGEST_IN_ALL:
        raise UserError(f"A study's own wording may have {LONGEST_IN_ALL:,} characters in all.")
    return wording


def require_sound(key: str, text: str, language: Language) -> None:
    standard, _ = catalogue(language)
    is_of_category = key.startswith((CATEGORY, DESCRIPTION))
    if key not in standard and not is_of_category:
        raise no_such_text(key, standard)
    if len(text) > (longest := LONGEST_CONSENT if key == "consent" else LONGEST_TEXT):
        raise UserError(f"{key}: Write at most {longest:,} characters.")
    if any(char == "\0" or "\ud800" <= char <= "\udfff" for char in key + text):
        raise UserError(f"{key!r}: It holds a character that cannot be stored; type it again.")
    if text and not is_of_category and (fault := placeholder_fault(key, text, language)):
        raise UserError(f"{key}: {fault}")


def placeholder_fault(key: str, text: str, language: Language) -> str:
    name, _, form = key.partition(".")
    known, found = TEXTS[name].placeholders, set(PLACEHOLDER.findall(text))
    if unknown := found - known:
        offered = listed([f"{{{one}}}" for one in sorted(known)]) or "nothing in braces"
        return f"Nothing fills in {quoted('{' + min(unknown) + '}')}; this text takes {offered}."
    needed = known - TEXTS.keys()
    if form and is_for_one_count(form, language):
        needed -= {"count"}
    return f"Keep {{{min(needed - found)}}} in it." if needed - found else ""


def is_for_one_count(form: str, language: Language) -> bool:
    """Such a form may spell its count out."""
    _, plural = catalogue(language)
    return sum(language.plurals.forms[plural(count)] == form for count in range(1, 200)) <= 1


def require_distinct_check_words(study: Study) -> None:
    words = words_of(study)
    if len({words.check_word(word).casefold() for word in CHECK_WORDS}) < len(CHECK_WORDS):
        raise UserError("Two words of the attention check are the same; make all four differ.")


def require_used(study: Study, keys: Iterable[str]) -> None:
    """Rewording a text that raters never see must not seem to have worked."""
    if keys := set(keys):
        used = [row.key for row in rows(study)]
        if unused := keys.difference(used):
            raise no_such_text(min(unused), used)


def no_such_text(key: str, among: Iterable[str]) -> UserError:
    closest = listed(get_close_matches(key, list(among), cutoff=0))
    return UserError(f"This study shows no text called {quoted(key)}; the closest are {closest}.")


def own_texts(study: Study) -> list[str]:
    """What stays as an admin wrote it, whatever the language."""
    written = [
        name for name in ("consent", "instructions") if not default_name(getattr(study, name))
    ]
    count = words_of(study).reworded_count
    return [f"your {name}" for name in written] + (
        [counted(count, "reworded text")] if count else []
    )


def changed_keys(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    return [key for key in {**before, **after} if before.get(key) != after.get(key)]
