import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pipeline.vision.deep.descriptors import Head, mask_boxes
from pipeline.vision.deep.fitting import fit_whitening
from pipeline.vision.deep.logistic import fit_logistic
from pipeline.vision.deep.perceptron import Perceptron, gradients
from pipeline.vision.deep.targets import Objects, patch_targets


def test_a_crisp_mask_gives_its_own_box():
    mask = np.zeros((4, 4))
    mask[1:3, :3] = 0.9
    assert mask_boxes(mask.ravel()).tolist() == [0, 0.25, 0.75, 0.75]


@given(arrays(np.float32, 49, elements=st.floats(2**-20, 1, width=32)))
def test_any_mask_gives_a_box_inside_the_photo(mask):
    x0, y0, x1, y1 = mask_boxes(mask)
    assert 0 <= x0 < x1 <= 1
    assert 0 <= y0 < y1 <= 1


def test_a_patch_learns_about_the_box_that_it_is_deepest_in():
    boxes = np.array([[0, 0, 1, 1], [0, 0, 0.25, 0.25]])
    targets, weights = patch_targets(Objects(boxes, np.array(["a", "b"]), np.array([1, np.nan])), 4)
    assert targets[[0, 5], Head.AREA].tolist() == [1 / 16, 1]
    assert targets[[0, 5], Head.PROMINENT].tolist() == [0, 1]
    assert (weights[[0, 5], Head.CUT] > 0).tolist() == [False, True]
    assert not weights[:, Head.SALIENT].any()


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    model = Perceptron(*(rng.normal(size=shape) for shape in [(3, 4), 4, (4, 2), 2]))
    inputs, targets, weights = rng.normal(size=(5, 3)), rng.random((5, 2)), rng.random((5, 2))

    def loss():
        logits = model.logits(inputs)
        return (weights * (np.logaddexp(0, logits) - targets * logits)).sum()

    for part, slopes in zip(model, gradients(model, inputs, targets, weights), strict=True):
        for index in np.ndindex(part.shape):
            before = loss()
            part[index] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(slopes[index], abs=1e-3)


def test_logistic_regression_recovers_known_odds():
    # One in four is true at 10, and three in four at 12.
    cues, truth = np.repeat([[10.0], [12.0]], 4, axis=0), np.array([1, 0, 0, 0, 1, 1, 1, 0], bool)
    fitted = fit_logistic(cues, truth, np.ones(8), ridge=0)
    assert fitted == pytest.approx([np.log(3), -11 * np.log(3)], rel=1e-3)


@pytest.mark.parametrize("kind", ["noisy", "separable", "all true"])
def test_logistic_regression_stops_where_its_loss_is_flat(kind):
    rng = np.random.default_rng(0)
    cues, weights = rng.normal(size=(300, 3)) * [1, 50, 0], rng.random(300)
    answers = {"noisy": rng.normal(size=300), "separable": 0, "all true": -np.inf}
    truth = cues[:, 0] > answers[kind]
    *slopes, constant = fit_logistic(cues, truth, weights, ridge=0.005)
    errors = weights / weights.sum() * (1 / (1 + np.exp(-cues @ slopes - constant)) - truth)
    centre, spread = cues.mean(axis=0), cues.std(axis=0) + 1e-3
    assert errors @ (cues - centre) / spread == pytest.approx(-0.005 * spread * slopes, abs=1e-7)
    assert errors.sum() == pytest.approx(-1e-4 * (constant + centre @ slopes), abs=1e-7)


def test_two_samples_whiten_a_feature_to_the_same_direction():
    rng = np.random.default_rng(0)
    first, second = (fit_whitening(rng.normal(size=(2000, 8)), 0.5) for _ in range(2))
    feature = np.arange(8.0)
    assert first.apply(feature) @ second.apply(feature) > 0.99
