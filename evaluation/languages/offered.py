"""The languages that raters can be given, and finding one from what somebody typed."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from django.utils.translation.trans_real import parse_accept_lang_header

from pipeline.errors import UserError
from pipeline.wording import quoted

LOCALE = Path(__file__).resolve().parents[1] / "locale"


class Plurals(NamedTuple):
    forms: tuple[str, ...]  # by Unicode's names, which browsers use too
    rule: str  # gettext's, which gives the place among them for a count


NO_PLURAL = Plurals(("other",), "0")
SINGULAR_FOR_ONE = Plurals(("one", "other"), "n != 1")
SINGULAR_BELOW_TWO = Plurals(("one", "other"), "n > 1")
ARABIC = Plurals(
    ("zero", "one", "two", "few", "many", "other"),
    "n <= 2 ? n : n % 100 >= 3 && n % 100 <= 10 ? 3 : n % 100 >= 11 ? 4 : 5",
)
RUSSIAN = Plurals(
    ("one", "few", "many"),
    "n % 100 >= 11 && n % 100 <= 14 ? 2 : n % 10 == 1 ? 0 : n % 10 >= 2 && n % 10 <= 4 ? 1 : 2",
)


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    own_name: str
    plurals: Plurals = SINGULAR_FOR_ONE
    direction: str = "ltr"
    folder: str = ""  # in evaluation/locale/, where that is not its code

    @property
    def locale(self) -> str:
        return self.folder or self.code

    @property
    def catalogue(self) -> Path:
        return LOCALE / self.locale / "LC_MESSAGES" / "django.mo"

    @property
    def label(self) -> str:
        return self.name if self is ENGLISH else f"{self.name} ({self.own_name})"


ENGLISH = Language("en", "English", "English")
TRANSLATED = (
    Language("ar", "Arabic", "العربية", ARABIC, "rtl"),
    Language("zh-hans", "Simplified Chinese", "简体中文", NO_PLURAL, folder="zh_Hans"),
    Language("fr", "French", "Français", SINGULAR_BELOW_TWO),
    Language("de", "German", "Deutsch"),
    Language("hi", "Hindi", "हिन्दी", SINGULAR_BELOW_TWO),
    Language("id", "Indonesian", "Bahasa Indonesia", NO_PLURAL),
    Language("it", "Italian", "Italiano"),
    Language("ja", "Japanese", "日本語", NO_PLURAL),
    Language("ko", "Korean", "한국어", NO_PLURAL),
    Language("pt", "Portuguese", "Português", SINGULAR_BELOW_TWO),
    Language("ru", "Russian", "Русский", RUSSIAN),
    Language("es", "Spanish", "Español"),
)
LANGUAGES = {language.code: language for language in (ENGLISH, *TRANSLATED)}

BY_NAME = {
    name.lower(): language
    for language in LANGUAGES.values()
    for name in (language.code, language.name, language.own_name, language.label)
} | dict.fromkeys(["zh", "chinese", "chinese (simplified)", "中文"], LANGUAGES["zh-hans"])
TRADITIONAL_CHINESE = ("zh-hant", "zh-tw", "zh-hk", "zh-mo")


def language_called(typed: str) -> Language | None:
    """By name or by code. A region makes no difference, unless it writes in another script."""
    typed = typed.strip().lower().replace("_", "-")
    if typed.startswith(TRADITIONAL_CHINESE):
        return None
    return BY_NAME.get(typed) or BY_NAME.get(typed.partition("-")[0])


def find_language(typed: str) -> Language:
    if language := language_called(typed):
        return language
    offered = ", ".join(f"{one.code} ({one.name})" for one in LANGUAGES.values())
    raise UserError(f"There is no language {quoted(typed)}; choose from {offered}.")


def preferred(accept_language: str) -> Language:
    """The first language on offer in a browser's header."""
    found = (language_called(code) for code, _ in parse_accept_lang_header(accept_language))
    return next(filter(None, found), ENGLISH)
