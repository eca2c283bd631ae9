"""Bring the catalogues up to date with the texts: `python -m evaluation.languages.catalogues`."""

from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

from evaluation.languages.offered import TRANSLATED, Language
from evaluation.languages.texts import GROUPS, TEXTS

HEADER = """\
# What Iconic's raters read, in {name}.
# Model-translated: no native speaker has reviewed it. See docs/languages.md."""


def path_of(language: Language) -> Path:
    return language.catalogue.with_suffix(".po")


def read(language: Language) -> Catalog:
    with path_of(language).open("rb") as file:
        return read_po(file)


def updated(language: Language) -> bytes:
    """Its catalogue with today's texts. A translation whose English has changed becomes fuzzy."""
    old = read(language) if path_of(language).exists() else Catalog()
    earlier = {message.context: message for message in old}
    new = Catalog(
        language.locale,
        header_comment=HEADER.format(name=language.name),
        project="Iconic",
        version="1",
        msgid_bugs_address=" ",
        creation_date=old.creation_date,
        revision_date=old.creation_date,
        last_translator="A language model",
        language_team=language.name,
        fuzzy=False,
    )
    forms, rule = language.plurals
    new.mime_headers = [("Plural-Forms", f"nplurals={len(forms)}; plural=({rule});")]
    for group in GROUPS:
        for name, text in group.items():
            notes = [f"{group.title}. {text.note}".strip()]
            if named := sorted(text.placeholders & TEXTS.keys()):
                notes += [
                    f"{{{one}}} becomes your text for “{TEXTS[one].english}”." for one in named
                ]
            if text.plural:
                notes.append(f"Forms: {', '.join(forms)}.")
            source = (text.english, text.plural) if text.plural else text.english
            message = new.add(source, auto_comments=notes, context=name)
            message.flags.clear()  # Babel takes “% to” for a format
            if (was := earlier.get(name)) and was.pluralizable == message.pluralizable:
                message.string = was.string
                if was.fuzzy or was.id != source:
                    message.flags.add("fuzzy")
    write_po(file := BytesIO(), new, width=100)
    return file.getvalue()


if __name__ == "__main__":
    for language in TRANSLATED:
        written = updated(language)
        path_of(language).parent.mkdir(parents=True, exist_ok=True)
        path_of(language).write_bytes(written)
