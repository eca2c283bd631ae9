from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.models.composition import SHIPPED
from pipeline.vision.composition.cues import GRID, SIDE, cue_maps, cue_table
from pipeline.vision.composition.fitting import Example, fit
from pipeline.vision.composition.layouts import (
    GROUPS,
    LEVELS,
    LayoutSet,
    all_layouts,
    factor_levels,
)
from pipeline.vision.composition.model import CompositionModel
from pipeline.vision.overlap import iou

MODEL = CompositionModel.from_bytes(SHIPPED.read_bytes())
CELL = SIDE // GRID
RED, GREEN, BLUE = (220, 30, 30), (40, 160, 60), (60, 90, 230)
seeds = st.integers(0, 2**32 - 1)


def picture(box, colour=RED, ground=GREEN, noise=0, seed=0):
    rgb = np.full((SIDE, SIDE, 3), ground)
    x0, y0, x1, y1 = (round(edge * SIDE) for edge in box)
    rgb[y0:y1, x0:x1] = colour
    return (rgb + np.random.default_rng(seed).normal(0, noise, rgb.shape)).clip(0, 255).astype("u1")


def factors_from_pixels(binned, energies, layout, bins=11):
    """Measure one layout's factors with masks and histograms, and no summed areas."""
    x0, y0, x1, y1 = layout * CELL
    inside = np.zeros((SIDE, SIDE), bool)
    inside[y0:y1, x0:x1] = True
    p, q = (
        np.array([np.bincount(cue, minlength=bins) for cue in binned[mask].T]) / mask.sum()
        for mask in (inside, ~inside)
    )
    observed = np.array([p * inside.sum(), q * (~inside).sum()])
    expected = observed.sum(axis=0) * np.reshape([inside.mean(), 1 - inside.mean()], (2, 1, 1))
    chi_squared = ((observed - expected) ** 2 / np.maximum(expected, 1e-9)).sum((0, 2)) / SIDE**2
    near, far = (
        energies[mask, 0].sum() / (2 * energies[mask, 1].sum() + 1) for mask in (inside, ~inside)
    )
    return np.r_[np.sqrt(np.r_[p.ravel(), q.ravel(), chi_squared]), near, far, 0.5 + near - far]


def level(values):
    return np.clip(values * LEVELS, 0, LEVELS - 1).astype(int)


@given(seeds, st.sampled_from([4, 11]))
def test_summed_area_factors_equal_those_counted_from_pixels(seed, bins):
    rng = np.random.default_rng(seed)
    rgb = picture((0.2, 0.1, 0.7, 0.8), *rng.integers(256, size=(2, 3)), noise=40, seed=seed)
    layouts = rng.choice(all_layouts(), 5)
    maps = cue_maps(rgb, bins, 5)
    expected = np.array([factors_from_pixels(*maps, layout, bins) for layout in layouts])
    found = factor_levels(cue_table(rgb, bins), layouts)
    # A value on the very border of two levels may fall either way in single precision.
    assert ((level(expected - 1e-6) <= found) & (found <= level(expected + 1e-6))).all()


def test_the_search_equals_brute_force():
    rgb = picture((0.2, 0.1, 0.7, 0.8), noise=40)
    maps, lines = cue_maps(rgb, 11, 5), range(GRID + 1)
    spans = [(low, high) for low in lines for high in lines if low < high]
    layouts = np.array([(x0, y0, x1, y1) for x0, x1 in spans for y0, y1 in spans])
    areas = (layouts[:, 2:] - layouts[:, :2]).prod(axis=1) / GRID**2
    layouts = layouts[(areas >= 0.25) & (areas <= 0.85)]

    def evidence(layout):
        each = MODEL.factors[np.arange(95), level(factors_from_pixels(*maps, layout))]
        return [*each[:88].reshape(8, 11).sum(axis=1), *each[88:], MODEL.places[tuple(layout)]]

    objects = np.array([evidence(layout) for layout in layouts], float)
    skies = np.array([evidence(np.array([0, 0, GRID, y])) for y in range(1, GRID)], float)
    contrast, sky = (part[:, [8, 9, 10, 11, 14]].sum(axis=1) for part in (objects, skies))
    expected = np.average(contrast, weights=np.exp(objects[:, -1])) - 0.25 * sky.max()

    score, *box = MODEL.compose(rgb)
    assert score == pytest.approx(expected, abs=1e-4)
    chances = np.exp(objects @ MODEL.weights)
    nearby = iou(layouts, layouts[chances.argmax()]) > 0.5
    assert box == pytest.approx(np.average(layouts, 0, chances * nearby) / GRID, abs=1e-3)


def test_red_on_green_has_full_hue_contrast_only_at_its_own_box():
    table = cue_table(picture((0.2, 0.2, 0.8, 0.8)))
    exact, half = factor_levels(table, np.array([[2, 2, 8, 8], [0, 0, 5, 10]]))[:, 88]
    assert (exact, half) == (LEVELS - 1, 0)


@pytest.mark.parametrize("box", [(0.1, 0.2, 0.6, 0.9), (0.35, 0.15, 0.95, 0.7)])
def test_the_shipped_model_follows_a_plain_object_off_centre(box):
    assert iou(MODEL.compose(picture(box, noise=8))[1:], box) > 0.6


def test_a_large_central_object_outranks_a_speck_a_horizon_and_nothing():
    boxes = [(0.2, 0.2, 0.8, 0.85), (0.8, 0.1, 0.9, 0.2), (0, 0, 1, 0.4), (0, 0, 0, 0)]
    large, *others = (MODEL.compose(picture(box, noise=8)).score for box in boxes)
    assert large > max(others)


@given(seeds, st.integers(1, 90), st.integers(1, 90), st.floats(0, 0.9))
def test_any_picture_and_allowed_range_give_a_finite_score_and_a_box(seed, height, width, smallest):
    rgb = np.random.default_rng(seed).integers(256, size=(height, width, 3), dtype=np.uint8)
    score, x0, y0, x1, y1 = MODEL.compose(rgb, smallest, smallest + 0.1)
    assert np.isfinite(score)
    assert 0 <= x0 < x1 <= 1
    assert 0 <= y0 < y1 <= 1


def red_objects(count):
    """Red objects on either side, each with a blue distraction on the other."""
    for seed in range(count):
        left, right = (0.05, 0.15, 0.5, 0.85), (0.5, 0.15, 0.95, 0.85)
        box, other = (left, right) if seed % 2 else (right, left)
        rgb = picture(box, ground=picture(other, BLUE), noise=10, seed=seed)
        yield Example(str(seed), rgb, box)


def test_fitting_learns_what_people_box():
    examples = list(red_objects(24))
    model = fit(examples[:20])
    assert all(iou(model.compose(one.rgb)[1:], one.box) > 0.75 for one in examples[20:])


def test_marked_skies_count_against_layouts_like_them():
    examples = list(red_objects(15))
    sky = picture((0, 0, 1, 0.5), (200, 120, 240))
    skies = [Example(f"sky {n}", sky, None, (0, 0, 1, 0.5)) for n in range(5)]
    upper_half = LayoutSet(np.array([[0, 0, 10, 5]]))
    with_skies, without = (
        model.evidence(cue_table(sky), upper_half)[GROUPS.index("hue object"), 0]
        for model in (fit(examples + skies), fit(examples))
    )
    assert with_skies < without - 1


def test_a_model_survives_its_file():
    assert MODEL.to_bytes() == CompositionModel.from_bytes(MODEL.to_bytes()).to_bytes()
    assert len(MODEL.fitted_on) == 500


def test_a_model_file_that_holds_a_pickle_is_refused():
    data = replace(MODEL, fitted_on=np.array([BytesIO], object)).to_bytes()
    with pytest.raises(ValueError, match="allow_pickle"):
        CompositionModel.from_bytes(data)


def test_iou_matches_hand_calculation():
    others = [(0, 0, 0.5, 0.5), (0.25, 0, 0.75, 0.5), (0.6, 0.6, 1, 1)]
    assert iou((0, 0, 0.5, 0.5), others) == pytest.approx([1, 1 / 3, 0])
