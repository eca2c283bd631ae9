import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from evaluation.stats.boxes import merge

TRUE = np.array([0.2, 0.3, 0.7, 0.9])
spans = st.tuples(st.floats(0, 0.49), st.floats(0.01, 0.5)).map(lambda s: (s[0], s[0] + s[1]))
anything = st.just([]) | st.tuples(spans, spans).map(lambda xy: np.ravel(xy, "F").tolist())
careful = st.lists(st.floats(-0.03, 0.03), min_size=4, max_size=4).map(lambda d: list(TRUE + d))


def test_each_edge_is_the_median_of_those_who_agree():
    boxes = [[0.1, 0.2, 0.6, 0.8], [0.12, 0.25, 0.7, 0.7], [0.9, 0, 1, 0.1], [0.2, 0.1, 0.62, 0.75]]
    (merged,) = merge([boxes])
    assert merged == ([0.12, 0.2, 0.62, 0.75], [True, True, False, True])


def test_a_majority_can_say_that_there_is_nothing():
    (merged,) = merge([[[], TRUE.tolist(), []]])
    assert merged.box == []
    assert merged.has_majority


def test_an_even_split_and_no_answers_have_no_majority():
    left, right = [0, 0, 0.4, 1], [0.6, 0, 1, 1]
    merged = merge([[left, right, []], [left, left, right, right], [], [left]])
    assert [one.has_majority for one in merged] == [False, False, False, True]


@given(st.lists(careful, min_size=2, max_size=5), anything, st.integers(0, 5))
def test_one_careless_rater_cannot_take_an_edge_past_the_careful_ones(boxes, careless, place):
    (merged,) = merge([[*boxes[:place], careless, *boxes[place:]]])
    assert merged.has_majority
    assert (np.min(boxes, axis=0) - 1e-5 <= merged.box).all()
    assert (merged.box <= np.max(boxes, axis=0) + 1e-5).all()
