import re
import struct

import numpy as np
import pytest
from django.test import Client

from evaluation.kinds import KINDS
from evaluation.models import Assignment, Item, Rater
from evaluation.studies.examples import add_example
from pipeline.errors import UserError
from pipeline.models import Image
from pipeline.storage.photos import delete_files, read_original
from tests.evaluation.kinds.comparison.support import compare, material, noise
from tests.evaluation.kinds.comparison.viewing import (
    fetched_ahead,
    hashes_on,
    in_hand,
    one_prompt,
    pixels,
    sources_on,
)
from tests.evaluation.support import Visitor, link_of, start

pytestmark = pytest.mark.django_db
PLAIN = {"practice": False, "check_pages": False}
THREE = ("preference", "quality", "match")


def begin(kind="pairs", images=None, **choices):
    return start(compare(kind, images, settings=PLAIN, **choices))


def first_answer():
    return Assignment.objects.get(number=1).answer


def chunks(png):
    names, at = set(), 8
    while at < len(png):
        length, name = struct.unpack_from(">I4s", png, at)
        names.add(name)
        at += length + 12
    return names


def test_pair_is_stored_in_the_studys_order_though_quality_is_asked_first():
    rater = begin(asked=THREE)
    assert list(dict.fromkeys(re.findall(r'name="(q\d)"', rater.html))) == ["q2", "q1", "q3"]
    rater.submit(q1=1, q2=2, q3=0)
    assert first_answer() == [[1, 0, 0.5], [0, 1, 0.5]]
    assert KINDS["pairs"].summarise(first_answer()) == "left, right, tie"


def test_scores_are_stored():
    begin("scales", asked=THREE).submit(q1=5, q2=1, q3=3)
    assert first_answer() == [[5, 1, 3]]
    assert KINDS["scales"].summarise(first_answer()) == "5, 1, 3"


@pytest.mark.parametrize(
    ("kind", "second"),
    [("pairs", []), ("pairs", 0), ("pairs", [1, 2]), ("scales", 6), ("scales", 0), ("scales", "x")],
)
def test_question_without_one_offered_answer_is_refused_and_the_rest_is_kept(kind, second):
    rater = begin(kind, asked=("preference", "match"), ties=False).submit(q1=2, q2=second)
    assert rater.response.status_code == 400
    assert re.search("Please answer “[^”]*the prompt", rater.html)
    assert 'name="q1" value="2" required checked' in rater.html
    assert first_answer() is None


def test_nothing_but_pixels_tells_the_model_or_the_prompts_id():
    files = noise(1, format="JPEG"), noise(2, format="WEBP")
    rater = begin(images=one_prompt(*files, text="<b>凧</b>", reference=noise(3)))
    assert "&lt;b&gt;凧&lt;/b&gt;" in rater.html
    first, reference, second = (rater.client.get(address) for address in rater.photos)
    for response, source in zip((first, second), sources_on(in_hand()), strict=True):
        assert np.array_equal(pixels(response.content), source)
        assert chunks(response.content) == {b"IHDR", b"IDAT", b"IEND"}
        del response["Content-Length"]
    assert first.headers == second.headers
    assert np.array_equal(pixels(reference.content), pixels(noise(3)))
    assert rater.client.get(f"{rater.path}1.jpg").status_code == 404
    task, path = rater.html, rater.path
    saved = rater.submit(q1=1).open(path).html
    assert "is saved" in saved
    assert "secret" not in task + saved


def test_prompt_is_not_sent_if_every_question_hides_it():
    assert "kites" not in begin(asked=["quality"]).html


@pytest.mark.parametrize(
    ("asked", "shown"), [(["quality"], False), (["quality", "match"], True), (["closeness"], True)]
)
def test_reference_is_sent_and_explained_unless_only_quality_is_rated(asked, shown):
    study = compare(images=material(references=True), asked=asked, settings=PLAIN)
    assert ("<kbd>R</kbd>" in Visitor(link_of(study)).submit().html) == shown
    rater = start(study)
    assert len(rater.photos) == len(fetched_ahead(rater)) == 2 + shown


@pytest.mark.parametrize("query", ["", "?PROLIFIC_PID=a"])
@pytest.mark.parametrize("design", ["all", "chosen"])
def test_next_pages_images_are_reachable_ahead_under_the_addresses_that_it_uses(query, design):
    settings = {"practice": False, "check_pages": True}
    study = compare(images=material(prompts=9, references=True), settings=settings, design=design)
    rater = start(study, query)
    for _ in range(4):
        ahead = {address: rater.client.get(address).content for address in fetched_ahead(rater)}
        rater.submit(q1=1)
        assert len(ahead) == 3
        assert {address: rater.client.get(address).content for address in rater.photos} == ahead


def test_address_works_for_one_rater_and_one_page():
    study = compare(images=one_prompt(noise(1), noise(2)), settings=PLAIN)
    mine, theirs = start(study), start(study)
    name = mine.photos[0].rsplit("/", 1)[1]
    assert name not in theirs.html
    for page in (theirs.path, mine.path.replace("/1/", "/2/"), mine.path.replace("/1/", "/0/")):
        assert Client().get(page + name).status_code == 404


def test_lost_image_holds_the_page_back_until_the_rater_skips_it():
    rater = begin().submit(q1=1, unseen=2)
    assert "An image had not loaded" in rater.html
    assert rater.submit(skip="").response.status_code == 400
    rater.submit(unseen=2, skip="")
    assert first_answer() == [None, None]


def test_pair_with_an_image_that_cannot_be_sent_is_no_vote():
    rater = begin()
    delete_files(hashes_on(in_hand())[1])
    assert [rater.client.get(address).status_code for address in rater.photos] == [200, 404]
    rater.submit(q1=1)
    assert first_answer() == [None, None]


@pytest.mark.parametrize("kind", ["pairs", "scales"])
def test_check_page_is_a_pair_with_one_question_and_a_spoiled_copy(kind):
    rater = begin(kind, asked=THREE)
    original = Item.objects.get(pk=in_hand().order[0])
    copy = Item.objects.create(category=original.category, image=original.image, role="degraded")
    Assignment.objects.update(is_check=True, order=[copy.pk, original.pk])
    rater.open(rater.path)
    but_for_script_texts = re.sub('id="texts">.*', "", rater.html)  # the same on every page
    assert not re.search("check|degraded|kites|q2", but_for_script_texts)
    spoiled, whole = (pixels(rater.client.get(address).content) for address in rater.photos)
    assert np.array_equal(whole, pixels(read_original(original.image.sha256)))
    assert np.abs(spoiled.astype(int) - whole).mean() > 30
    rater.submit(q1=2)
    assert first_answer() == [[0], [1]]


def test_instructions_state_the_sitting():
    study = compare(settings={**PLAIN, "pages_per_rater": 7})
    html = Visitor(link_of(study)).submit().html
    assert re.search(r"two images\. You will get up to 7 pages\. That takes about \d minute", html)
    assert "Which image do you prefer?" in html


def right_answers(rater, study):
    """Found from the pixels, as a rater must."""
    sources = [pixels(read_original(item.image.sha256)) for item in study.items]
    shown = [pixels(rater.client.get(address).content) for address in rater.photos]
    whole = [any(np.array_equal(one, source) for source in sources) for one in shown]
    assert sorted(zip(whole[::2], whole[1::2], strict=True)) == 2 * [(0, 1)] + 2 * [(1, 0)]
    return {f"q{pair}": 1 if good else 2 for pair, good in enumerate(whole[::2], 1)}


@pytest.mark.parametrize("kind", ["pairs", "scales"])
def test_practice_gives_two_attempts_whatever_the_instructions(kind):
    study = compare(kind, settings={"practice": True, "instructions": "Pick the funnier."})
    careful, lazy = start(study), start(study)
    assert "Please choose an image in pair 2" in careful.submit(q1=1).html
    assert "No pair had" in careful.submit(q1=1, q2=1, q3=1, q4=1, unseen=[1, 3, 5, 7]).html
    right = right_answers(careful, study)
    careful.submit(**right | {"q4": 3 - right["q4"]})
    assert careful.submit(**right).heading == "Exactly right"
    assert careful.submit().heading.startswith("Page 1")
    for _ in range(2):
        lazy.submit(q1=1, q2=1, q3=1, q4=1)
    passed = Rater.objects.order_by("pk").values_list("practice_attempts", "practice_passed")
    assert list(passed) == [(2, True), (2, False)]


@pytest.mark.parametrize(
    "choices", [{"kind": "scales"}, {"kind": "pairs"}, {"kind": "pairs", "design": "chosen"}]
)
def test_preview_goes_through_the_same_pages_and_records_nothing(admin_client, choices):
    settings = {"practice": True, "check_pages": True, "pages_per_rater": 3}
    study = compare(images=material(references=True), draft=True, settings=settings, **choices)
    home = f"/studies/{study.pk}/preview/"
    counts = {"instructions/": 0, "practice/": 8, "1/": 1 + KINDS[study.kind].page_size}
    for step, count in counts.items():
        photos = re.findall(r'<img src="(.*?)"', admin_client.get(home + step).text)
        assert [admin_client.get(one)["Content-Type"] for one in photos] == ["image/png"] * count
    assert Client().get(photos[0]).status_code == 302
    assert admin_client.get(f"{home}1/?sent").status_code == 400
    assert admin_client.get(f"{home}1/?sent&q1=1").url == f"{home}2/"
    assert not study.raters.exists()


def test_image_too_large_to_show_exactly_is_refused():
    images = one_prompt(noise(1), noise(2))
    Image.objects.update(width=9000, height=8000)
    with pytest.raises(UserError, match="more than 64 megapixels"):
        compare(images=images)


def test_settings_speak_of_prompts_and_offer_no_examples(admin_client):
    study = compare(draft=True)
    assert "Add example" not in admin_client.get(f"/studies/{study.pk}/settings/").text
    with pytest.raises(UserError, match="takes no examples"):
        add_example(study, noise(1), True, "Good", False)
    opened = compare(settings={"name": "Open", "practice": True})
    html = admin_client.get(f"/studies/{opened.pk}/settings/").text
    assert "<dt>Prompts</dt><dd>4</dd>" in html
    assert "<dt>Images</dt><dd>12" in html
