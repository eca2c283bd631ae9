import pytest

from pipeline.imports import report
from pipeline.models import Photo
from tests.importing import add, pools


def chosen(web, words):
    add(f"inaturalist:{words}", count=1)
    return int(web.asked("/inaturalist/observations")[-1].query["taxon_id"])


def test_placeholders_of_hidden_photos_are_not_taken(web):
    web.total = 3
    web.changed = {
        1: {"url": f"{web.url}/assets/copyright-infringement-square.png"},
        2: {"url": f"{web.url}/assets/media-hidden-square.png"},
    }
    for any_licence in (False, True):
        add("inaturalist:fox", any_licence=any_licence)
    assert (pools(), web.asked("/assets")) == ({"fox": ["inaturalist:3"]}, [])


def test_a_cc0_photo_is_credited_to_its_observer(web):
    free = {"license_code": "cc0", "attribution": "no rights reserved"}
    web.total, web.changed = 2, {1: free, 2: free}
    add("inaturalist:fox")
    terms = "https://creativecommons.org/publicdomain/zero/1.0/"
    credits = Photo.objects.order_by("position").values_list("author", "attribution", "licence_url")
    assert list(credits) == [("Bo", "Bo, CC0", terms), ("bo_b", "bo_b, CC0", terms)]


@pytest.mark.parametrize(
    ("words", "taxon"),
    [("fox", 42), ("Foxglove", 7), ("VULPES lagopus", 43), ("rotfuchs", 42), ("8", 8)],
)
def test_the_taxon_is_the_one_that_the_words_name(web, words, taxon):
    assert chosen(web, words) == taxon


def test_a_group_with_the_name_beats_its_most_observed_member(web):
    web.taxa[41] = ("Vulpes", "Foxes", 5)
    assert chosen(web, "fox") == 41


def test_a_rare_exact_match_is_found_behind_many_common_ones(web):
    web.taxa = {n: (f"Morus {n}", f"Moa-like {n}", 1000) for n in range(100, 140)}
    web.taxa[5] = ("Dinornis", "Moa", 1)
    assert chosen(web, "moa") == 5


def test_the_taxon_is_named_with_a_way_to_another(web, admin_client):
    job = add("inaturalist:fox", count=1)
    for shown in ("\n".join(report.summary(job)), admin_client.get(job.get_absolute_url()).text):
        assert "“fox” was taken to mean Red Fox (species Vulpes vulpes, number 42)" in shown
        assert "its number: Arctic Fox (species Vulpes lagopus, number 43); Fox Squirrel" in shown


def test_a_taxon_without_photos_is_named_in_the_error(web):
    assert "Foxgloves (genus Digitalis, number 7)" in add("inaturalist:foxglove").error
