"""The catalogues are whole, current and compiled."""

import re
from io import BytesIO

import pytest
from babel import Locale
from babel.messages.pofile import read_po

from evaluation.languages import catalogues
from evaluation.languages.offered import LANGUAGES, TRANSLATED
from evaluation.languages.texts import GROUPS, TEXTS, common, comparison
from evaluation.languages.texts.text import KEY
from evaluation.languages.words import catalogue, direction_of, keys_of
from evaluation.studies.wording import placeholder_fault

each_language = pytest.mark.parametrize("language", TRANSLATED, ids=lambda one: one.code)


def entries(written):
    return [(one.context, one.id, one.string, one.fuzzy) for one in written if one.id]


def translations(language):
    """Each text of the source file, by its key."""
    return {
        key: text
        for name, _, forms, _ in entries(catalogues.read(language))
        for key, text in zip(
            keys_of(name, language), [forms] if isinstance(forms, str) else forms, strict=True
        )
    }


def test_no_two_texts_share_a_name():
    assert len(TEXTS) == sum(map(len, GROUPS))


@each_language
def test_catalogue_is_current_whole_and_says_that_a_model_wrote_it(language):
    written, current = catalogues.read(language), read_po(BytesIO(catalogues.updated(language)))
    assert entries(written) == entries(current), "Run python -m evaluation.languages.catalogues"
    assert written.plural_forms == current.plural_forms
    assert [name for name, _, _, fuzzy in entries(written) if fuzzy] == []
    assert [key for key, text in translations(language).items() if not text.strip()] == []
    assert "Model-translated" in written.header_comment


@each_language
def test_compiled_catalogue_is_the_source(language):
    assert catalogue(language)[0] == translations(language), "Run make test, which compiles it"


@each_language
def test_translations_keep_placeholders_keys_and_lists(language):
    for key, text in translations(language).items():
        source = TEXTS[key.partition(".")[0]]
        assert not placeholder_fault(key, text, language), key
        assert all(f"{{{name}}}" in text for name in source.placeholders & TEXTS.keys()), key
        assert len(KEY.findall(text)) == len(KEY.findall(source.english)), key
        assert text.count("\n- ") == source.english.count("\n- "), key
        assert not re.search("<[a-z/]", text), key
        assert text != source.english or len(text) < 20, key


@each_language
def test_answers_on_offer_differ_and_the_consent_runs_the_languages_way(language):
    texts = translations(language)
    words = [name for name in common.CHECKS if name.startswith("check_")]
    for names in (words, *comparison.SCALES):
        assert len({texts[name] for name in names}) == len(names)
    assert direction_of(texts["consent"]) == language.direction


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=lambda one: one.code)
def test_plural_forms_are_unicodes_which_scripts_go_by(language):
    _, plural = catalogue(language)
    for count in range(1200):
        assert language.plurals.forms[plural(count)] == Locale.parse(language.locale).plural_form(
            count
        )
