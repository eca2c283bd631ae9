"""Finding installed fonts for what users have typed, and naming those that are lacking."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from evaluation.results.lettering import is_invisible
from pipeline.wording import listed

if TYPE_CHECKING:
    from matplotlib.font_manager import FontEntry
    from matplotlib.text import Text

BUNDLED = ("DejaVu Sans", "sans-serif")  # Matplotlib's own, and what an SVG's reader falls back on
LAST_RESORT = "Last Resort"  # which claims every character, and draws a box for it
EAST_ASIAN = {"Han": "SC", "Bopomofo": "TC", "Hiragana": "JP", "Katakana": "JP", "Hangul": "KR"}
SHARED = ("Common", "Inherited", "Unknown")  # what Unicode gives to no one script


def script_of(character: str) -> str:
    from fontTools.unicodedata import script, script_name

    return script_name(script(character))


def scripts_in(text: Iterable[str]) -> set[str]:
    return {script_of(character) for character in set(text)} - set(SHARED)


def han_style(scripts: set[str], language: str) -> str:
    """The same Chinese character is drawn differently in China, Japan and Korea."""
    if language == "ja" or scripts & {"Hiragana", "Katakana"}:
        return "JP"
    return "KR" if language == "ko" or "Hangul" in scripts else "SC"


def noto_family(script: str, style: str = "SC") -> str:
    if script in EAST_ASIAN:
        return f"Noto Sans CJK {style if script == 'Han' else EAST_ASIAN[script]}"
    return "Noto Sans" if script in ("Latin", "Greek", "Cyrillic") else f"Noto Sans {script}"


def fit_fonts(texts: Iterable["Text"], language: str) -> set[str]:
    """Give each text the fonts that it needs. Return the characters that no font has."""
    needs = {text: set(text.get_text()) for text in texts if not text.get_text().isascii()}
    typed = {character for each in needs.values() for character in each}
    wanted = _beyond_bundled(typed)
    if not wanted:
        return set()
    style = han_style(scripts_in(typed), language)
    if len(found := _families(wanted, style)) < len(wanted) and _add_new_fonts():
        found = _families(wanted, style)
    for text, characters in needs.items():
        # These come first, since letters join only within one font.
        families = sorted({found[character] for character in characters if character in found})
        text.set_fontfamily([*families, *BUNDLED])
    return wanted - set(found)


def _beyond_bundled(characters: set[str]) -> set[str]:
    from matplotlib.font_manager import findfont, get_font

    font = get_font(findfont(BUNDLED[0]))
    return {
        each for each in characters if not (is_invisible(each) or font.get_char_index(ord(each)))
    }


def _families(characters: set[str], style: str) -> dict[str, str]:
    """An installed family for each character that has one."""
    from matplotlib.ft2font import FT2Font

    found: dict[str, str] = {}
    for entry in _candidates({noto_family(script, style) for script in scripts_in(characters)}):
        with suppress(OSError, RuntimeError):  # removed since it was listed, or unreadable
            font = FT2Font(entry.fname, face_index=entry.index)
            has = (each for each in characters if font.get_char_index(ord(each)))
            found = dict.fromkeys(has, entry.name) | found
        if len(found) == len(characters):
            break
    return found


def _candidates(preferred: set[str]) -> Iterator["FontEntry"]:
    """The plainest face of each family: the preferred ones, then others without serifs."""
    from matplotlib.font_manager import fontManager, weight_dict

    def order(entry: "FontEntry") -> tuple[object, ...]:
        weight = weight_dict.get(str(entry.weight), entry.weight)
        plainness = (entry.style != "normal", abs(int(weight) - 400), entry.stretch != "normal")
        return entry.name not in preferred, "Sans" not in entry.name, entry.name, plainness

    seen = set()
    for entry in sorted(fontManager.ttflist, key=order):
        # macOS begins the names of its private fonts with a dot.
        if entry.name not in seen and not entry.name.startswith((LAST_RESORT, ".", "LastResort")):
            seen.add(entry.name)
            yield entry


def _add_new_fonts() -> bool:
    """Matplotlib lists the system's fonts once, and keeps that list for good."""
    from matplotlib.font_manager import findSystemFonts, fontManager

    before = len(fontManager.ttflist)
    for path in set(findSystemFonts()) - {entry.fname for entry in fontManager.ttflist}:
        with suppress(Exception):  # as Matplotlib does, since it cannot read every kind of font
            fontManager.addfont(path)
    return len(fontManager.ttflist) > before


def are_truetype(texts: Iterable["Text"]) -> bool:
    """Matplotlib would embed any other kind as if it were, which makes a faulty PDF."""
    from matplotlib.font_manager import FontProperties, findfont, get_font

    families = {family for text in texts for family in text.get_fontfamily()} - set(BUNDLED)
    files = (findfont(FontProperties(family=[family])) for family in families)
    tables = (get_font(file).get_sfnt_table("maxp") for file in files)
    return all(table and table["version"] == (1, 0) for table in tables)


def advice(missing: set[str]) -> str:
    """What to install for characters that no font has."""
    if not missing:
        return ""
    scripts = sorted(scripts_in(missing))
    if not scripts:
        first = min(missing)
        name = unicodedata.name(first, f"U+{ord(first):04X}").lower()
        return (
            f"No font where this was drawn has the symbol “{name}”; "
            "install one that does, such as Symbola (fonts-symbola on Debian or Ubuntu)."
        )
    families = {"Noto Sans CJK" if each in EAST_ASIAN else noto_family(each) for each in scripts}
    packages = {"fonts-noto-cjk" if each in EAST_ASIAN else "fonts-noto-core" for each in scripts}
    return (
        f"Some names need a font that was missing where this was drawn; install "
        f"{listed(sorted(families))} there ({listed(sorted(packages))} on Debian or Ubuntu)."
    )
