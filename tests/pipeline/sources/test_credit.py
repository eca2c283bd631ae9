import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.sources.services import flickr, licences
from pipeline.sources.services.commons_credit import read_credit
from pipeline.sources.services.markup import visible_text

HIDDEN = '<span style="display: none;">{}</span>'


@pytest.mark.parametrize(
    ("facts", "author"),
    [
        ({"Artist": "Unknown author" + HIDDEN.format("Unknown author")}, "Unknown author"),
        ({"Artist": "<b>A</b>nn" + HIDDEN.format("<span>a</span>b<br>") + " Lee"}, "Ann Lee"),
        ({"Artist": "Ann<br>Bo<br/>\nCy\nLee"}, "Ann; Bo; Cy Lee"),
        ({"Artist": "<ul><li>Fox.jpg: Ann<li>derivative: Bo</ul>"}, "Fox.jpg: Ann; derivative: Bo"),
        ({"Artist": "<dl><dt>Photo:</dt><dd>Ann</dd></dl>"}, "Photo: Ann"),
        ({"Artist": "<style>.a{color:red}</style><p hidden>Q1</p>Ann&nbsp;&lt;3"}, "Ann <3"),
        ({"Artist": "Own work by Ann"}, "Ann"),
        ({"Artist": "Ann (own work)"}, "Ann"),
        ({"Artist": "Brown Workshop Inc."}, "Brown Workshop Inc."),
        ({"Artist": "Own work", "Attribution": "Ann Lee"}, "Ann Lee"),
        ({"Credit": "Own work"}, ""),
        ({"Credit": '<span class="int-own-work">Praca własna</span>'}, ""),
        ({"Credit": "https://example.org/1"}, ""),
        ({"Credit": "NASA"}, "NASA"),
        ({"Artist": 1984}, "1984"),
    ],
)
def test_a_commons_author_is_what_a_reader_would_see(facts, author):
    assert read_credit({name: {"value": value} for name, value in facts.items()}).author == author


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])), st.text())
def test_shown_text_is_kept_and_hidden_text_is_not(shown, hidden):
    markup = f"<i>{html.escape(shown)}</i>{HIDDEN.format(html.escape(hidden))}"
    assert visible_text(markup) == " ".join(shown.split())


@given(st.lists(st.sampled_from(["<", ">", "</", "<![", "<!--", "a", "br", " ", "&#", '"', "="])))
def test_broken_markup_still_gives_one_line(pieces):
    assert "\n" not in visible_text("".join(pieces))


@pytest.mark.parametrize(
    "name",
    ["CC0", "Public domain", "PD-US", "CC BY 2.5", "CC-BY-SA-3.0", "CC BY-SA 3.0 de", "GFDL 1.2"],
)
def test_known_open_licences_are_open(name):
    assert licences.is_open(name)


@pytest.mark.parametrize(
    "name",
    ["", "Unknown", "Copyrighted", "CC BY-ND 4.0", "CC BY 2.0 NC", "Not public domain", "PDF"],
)
def test_any_other_licence_is_not(name):
    assert not licences.is_open(name)


@pytest.mark.parametrize(
    ("facts", "address"),
    [
        ({"LicenseShortName": "CC BY 3.0 de"}, "https://creativecommons.org/licenses/by/3.0/de/"),
        ({"LicenseUrl": "//example.org/terms"}, "https://example.org/terms"),
        ({"LicenseShortName": "Public domain"}, ""),
    ],
)
def test_a_licences_address_is_the_given_one_or_follows_from_its_name(facts, address):
    assert read_credit({k: {"value": value} for k, value in facts.items()}).licence_url == address


def test_every_flickr_licence_has_an_address():
    named = {n for n, name in enumerate(flickr.LICENCES) if licences.address(name)}
    assert named | set(flickr.OTHER_ADDRESSES) == set(range(1, 17))
