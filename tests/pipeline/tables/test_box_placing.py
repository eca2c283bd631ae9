from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import UserError
from pipeline.reporting import unreported
from pipeline.tables.box_placing import place
from pipeline.tables.boxes import Size, boxes_on_photos

SIZE = np.array([400, 300] * 2)
GOOD = [40, 30, 240, 180]


def placed(boxes):
    lines = ["file,x0,y0,x1,y1", *("a.jpg," + ",".join(f"{e:.4f}" for e in box) for box in boxes)]
    listed = boxes_on_photos(BytesIO("\n".join(lines).encode()), "b.csv", unreported).boxes
    return place(listed, lambda index: Size(400, 300))


def drawn(seed, count=60):
    """Boxes of ordinary sizes all over the photo, in pixels."""
    rng = np.random.default_rng(seed)
    sides = rng.uniform(0.15, 0.8, (count, 2))
    corner = rng.uniform(0, 1 - sides)
    return np.hstack([corner, corner + sides]) * SIZE


seeds = st.integers(0, 10**6)


@given(seeds)
def test_the_corner_that_a_box_starts_from_makes_no_difference(seed):
    boxes = drawn(seed)
    orders = np.random.default_rng(seed).choice([[0, 1, 2, 3], [2, 3, 0, 1], [2, 1, 0, 3]], 60)
    turned = placed(np.take_along_axis(boxes, orders, axis=1))
    assert (turned.corners, turned.turned) == (placed(boxes).corners, sum(orders[:, 0] == 2))


@given(seeds)
def test_loosely_drawn_boxes_are_clipped(seed):
    boxes = drawn(seed) + np.array([-0.08, -0.08, 0.08, 0.08]) * SIZE
    result = placed(boxes)
    assert np.allclose(result.corners, np.clip(boxes / SIZE, 0, 1), atol=1e-4)
    assert result.clipped == pytest.approx(((boxes < 0) | (boxes > SIZE)).any(axis=1).sum(), abs=1)


def as_sizes(boxes, centred):
    start = (boxes[:, :2] + boxes[:, 2:]) / 2 if centred else boxes[:, :2]
    return np.hstack([start, boxes[:, 2:] - boxes[:, :2]])


MISREADINGS = {
    "a larger copy": lambda boxes: boxes * 1.3,
    "thousandths": lambda boxes: boxes / SIZE * 1000,
    "the photo on its side": lambda boxes: boxes[:, [1, 0, 3, 2]],
    "corners in COCO's bbox": lambda boxes: boxes + np.pad(boxes[:, :2], ((0, 0), (2, 0))),
    "widths and heights": lambda boxes: as_sizes(boxes, centred=False),
    "centres and sizes": lambda boxes: as_sizes(boxes, centred=True) / SIZE,
}


@pytest.mark.parametrize("name", MISREADINGS)
@given(seeds)
def test_a_file_in_other_units_is_refused(name, seed):
    with pytest.raises(UserError, match=r"not inside the photo|widths and heights"):
        placed(MISREADINGS[name](drawn(seed, 100)))


@pytest.mark.parametrize("boxes", [[[80, 60, 480, 360]] * 3, [GOOD, GOOD, [500, 400, 700, 600]]])
def test_a_small_file_for_larger_photos_is_refused(boxes):
    with pytest.raises(UserError, match="pixels within 400 × 300"):
        placed(boxes)


def test_a_few_wild_boxes_do_not_stop_a_good_file():
    result = placed([*drawn(0), [500, 400, 700, 600], [300, 30, 600, 180], [5, 5, 5, 90]])
    assert result.corners[-3:] == [[], [0.75, 0.1, 1, 0.6], []]
    assert result.notes() == ["Clipped 1 box at the photo’s edge.", "Left out 2 empty boxes."]
