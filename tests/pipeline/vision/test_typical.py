from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageColor

from pipeline.errors import UserError
from pipeline.vision.typical import aspects, fitting, region
from pipeline.vision.typical.colours import COLOURS, contrast_weights, name_colours, swatch
from pipeline.vision.typical.fitting import Settings, fit_aspects, passes_filter
from pipeline.vision.typical.records import unpack_records, unpack_region

tables = arrays(np.uint16, st.tuples(st.integers(1, 12), st.just(9)), elements=st.integers(0, 3000))
PLANTED = np.kron(np.eye(3), [0.5, 0.3, 0.2])


def square(colour, ground="green", box=(32, 16, 96, 80)):
    picture = Image.new("RGB", (128, 128), ground)
    picture.paste(colour, box)
    return picture


def measured(pictures):
    return unpack_records(enumerate(map(region.measure, pictures)))[1]


def planted(sizes, seed=0):
    """Photos drawn mostly from one of three palettes each, and borders in which all are alike."""
    mixtures = np.repeat(np.eye(3) * 0.97 + 0.01, sizes, axis=0)
    inside = np.random.default_rng(seed).multinomial(1000, mixtures @ PLANTED)
    return inside, np.ones_like(inside)


def test_each_colour_is_named_for_its_own_swatch():
    pixels = np.array([ImageColor.getrgb(swatch(colour)) for colour in range(COLOURS)], np.uint8)
    assert name_colours(pixels).tolist() == list(range(166))


def test_black_and_the_greys_split_at_the_papers_values():
    levels = np.array([50, 52, 152, 154, 203, 205], np.uint8)
    assert name_colours(np.stack([levels] * 3, axis=1)).tolist() == [0, 1, 1, 2, 2, 3]


def test_reds_on_either_side_of_zero_degrees_are_one_colour():
    assert len(set(name_colours(np.array([[255, 0, 20], [255, 20, 0]], np.uint8)))) == 1


def test_the_region_is_the_square_that_differs_from_the_border():
    (record,) = measured([square("red")])
    assert record["box"] == pytest.approx([0.25, 0.125, 0.75, 0.625], abs=0.02)
    assert swatch(record["inside"].argmax()) == "#dd1d1d"
    assert record["inside"].sum() == unpack_region(region.measure(square("red"))).sum()


def test_an_object_that_touches_one_side_is_still_found():
    (record,) = measured([square("red", box=(40, 40, 88, 128))])
    assert record["box"][:3] == pytest.approx([40 / 128, 40 / 128, 88 / 128], abs=0.02)


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (200, 100)])
def test_a_photo_of_one_colour_has_no_region(size):
    assert not measured([Image.new("RGB", size, "orange")])["inside"].any()


def test_a_colour_as_common_in_borders_as_in_objects_counts_for_little():
    weights = contrast_weights(np.array([[50, 50, 0]]), np.array([[5, 50, 45]]))
    assert weights == pytest.approx([np.log(10) ** 2, 0.01, 0.01], rel=0.01)


@given(tables, st.integers(1, 5), st.integers(0, 99))
def test_the_likelihood_never_falls_during_em(counts, size, seed):
    assume(counts.any())
    model = aspects.random_start(counts, size, np.random.default_rng(seed))
    likelihoods = []
    for _ in range(30):
        expected = (counts * np.log(model.typicality @ model.palettes)).sum() / counts.sum()
        model, likelihood = aspects.step(counts, model)
        assert likelihood == pytest.approx(expected)
        likelihoods.append(likelihood)
    assert all(after >= before - 1e-12 for before, after in pairwise(likelihoods))


def test_a_step_equals_the_papers_e_step_and_m_step():
    rng = np.random.default_rng(0)
    counts = rng.poisson(2, (aspects.BLOCK + 5, 7))
    before = aspects.random_start(counts, 3, rng)
    joint = np.einsum("xz,zy->xyz", before.typicality, before.palettes)
    shares = counts[..., None] * joint / joint.sum(axis=2, keepdims=True)
    after, _ = aspects.step(counts, before)
    assert after.typicality == pytest.approx(shares.sum(axis=1) / counts.sum())
    assert after.palettes == pytest.approx((shares.sum(axis=0) / shares.sum(axis=(0, 1))).T)


@pytest.mark.parametrize("scale", [1, fitting.TRIAL_PHOTOS // 50], ids=["small", "sampled"])
@pytest.mark.parametrize("seed", range(3))
def test_planted_aspects_are_recovered_in_order_of_weight(scale, seed):
    sizes = np.array([50, 30, 20]) * scale
    found = fit_aspects(*planted(sizes, seed), Settings(aspects=3, beta=1, contrast=False), seed)
    assert found.model.palettes == pytest.approx(PLANTED, abs=0.03)
    assert found.model.weights == pytest.approx([0.5, 0.3, 0.2], abs=0.02)
    assert set(found.order(1)[: sizes[1]]) == set(range(sizes[0], sizes[:2].sum()))


def test_the_filter_drops_the_most_mixed_aspect_even_if_it_is_the_heaviest():
    inside = np.array([[100] * 8 + [0]] * 7 + [[0] * 8 + [800]] * 3)
    found = fit_aspects(inside, inside, Settings(aspects=2, beta=0.9), seed=0)
    assert found.kept == 1
    assert set(found.order()[:3]) == {7, 8, 9}
    assert found.model.entropies == pytest.approx([0, 3], abs=0.01)


@pytest.mark.parametrize(
    ("alpha", "beta", "kept"),
    [(0, 0.9, range(1, 9)), (0.3, 0.7, range(4, 7)), (0, 1, range(1, 11))],
)
def test_the_filter_keeps_ranks_strictly_between_its_bounds(alpha, beta, kept):
    ranks = np.arange(1, 11)
    assert ranks[passes_filter(ranks, alpha, beta)].tolist() == list(kept)


def test_presence_ignores_how_much_of_a_colour_there_is():
    inside = np.array([[900, 0], [1, 1]])
    tops = [
        fit_aspects(inside, inside, Settings(aspects=1, presence=presence), 0).order()[0]
        for presence in (False, True)
    ]
    assert tops == [0, 1]


@given(tables, st.integers(1, 12), st.floats(0, 0.99), st.floats(0, 1))
def test_any_pool_with_an_object_gets_a_proper_model(inside, size, alpha, beta):
    assume(inside.any())
    found = fit_aspects(inside, inside[::-1], Settings(size, alpha, beta, starts=2), seed=0)
    assert 1 <= found.kept <= len(found.model.weights) <= min(size, len(inside))
    assert found.model.weights.sum() == pytest.approx(1)
    assert inside[found.order()[0]].any()


def test_grey_photos_are_ranked_by_their_greys():
    records = measured([square("black", "grey")] + [square("white", "grey")] * 4)
    assert fit_aspects(records["inside"], records["border"], Settings(beta=1), 0).order()[-1] == 0


def test_a_pool_of_one_colour_photos_is_refused_in_words():
    records = measured([Image.new("RGB", (50, 50), colour) for colour in ("red", "grey")])
    with pytest.raises(UserError, match="No photo has colours that differ from its border"):
        fit_aspects(records["inside"], records["border"], Settings(), 0)
