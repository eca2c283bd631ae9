import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.vision import geometric_blur
from pipeline.vision.geometric_blur import ACROSS, describe, similarities


def noise(seed, height=40, width=50):
    return np.random.default_rng(seed).integers(256, size=(height, width, 3), dtype=np.uint8)


def disc(centre=(60, 60), ink=220):
    return cv2.circle(np.full((120, 120, 3), 30, np.uint8), centre, 35, (ink,) * 3, -1)


def cross():
    rgb = np.full((120, 120, 3), 30, np.uint8)
    rgb[50:70, 10:110] = rgb[10:110, 50:70] = 220
    return rgb


def naive_similarity(first, second, reach):
    """The paper's formula, feature by feature."""
    best = []
    for i, feature in enumerate(first):
        best.append(
            max(
                np.corrcoef(feature, other)[0, 1]
                for j, other in enumerate(second)
                if math.dist(divmod(i, ACROSS), divmod(j, ACROSS)) <= reach * ACROSS * 2**0.5
            )
        )
    return np.mean(best)


@pytest.mark.parametrize("reach", [0, 0.3])
def test_similarity_equals_a_naive_loop(reach):
    described = np.array([describe(rgb) for rgb in (disc(), cross(), noise(0))])
    one_way = np.array([[naive_similarity(a, b, reach) for b in described] for a in described])
    # Descriptors are rounded to whole numbers, so their lengths are not quite equal.
    assert similarities(described, reach=reach) == pytest.approx(
        (one_way + one_way.T) / 2, abs=5e-4
    )


def test_similarities_are_exactly_the_same_however_they_are_divided(monkeypatch):
    described = np.array([describe(noise(seed)) for seed in range(7)])
    whole = similarities(described)
    monkeypatch.setattr(geometric_blur, "BLOCK", 3)
    assert np.array_equal(whole, whole.T)
    assert np.array_equal(whole, similarities(described))
    assert np.array_equal(whole[:2, 2:], similarities(described[:2], described[2:]))


def test_a_shape_moved_and_dimmed_is_nearer_than_another_shape():
    described = np.array([describe(rgb) for rgb in (disc(), disc((68, 55), ink=120), cross())])
    _, same, other = similarities(described)[0]
    assert same > other + 0.2


def test_what_lies_outside_the_box_is_ignored():
    cluttered, box = disc(), (0.25, 0.25, 0.75, 0.75)
    cluttered[:30] = noise(0, 30, 120)
    assert np.array_equal(describe(cluttered, box), describe(disc(), box))
    assert not np.array_equal(describe(cluttered), describe(disc()))


def test_a_blank_picture_is_like_nothing():
    described = np.array([describe(np.full((30, 30, 3), 90, np.uint8)), describe(disc())])
    assert similarities(described)[0].tolist() == [0, 0]


@given(st.integers(1, 60), st.integers(1, 60), st.floats(0, 0.9), st.integers(1, 6))
def test_any_region_gets_descriptors_of_full_length_or_none(height, width, corner, orientations):
    box = (corner, corner, corner + 0.1, 1)
    described = describe(noise(height, height, width), box, orientations)
    lengths = np.linalg.norm(described, axis=1) / geometric_blur.LENGTH
    assert described.shape == (36, 50 * orientations)
    assert ((lengths == 0) | (abs(lengths - 1) < 0.01)).all()
