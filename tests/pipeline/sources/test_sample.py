from io import BytesIO

import pytest
from PIL import Image

from pipeline.sources.sample import CATEGORIES, draw_pool


@pytest.mark.parametrize("category", CATEGORIES)
def test_a_pool_holds_distinct_jpegs_of_several_shapes(category):
    files = dict(draw_pool(category, 12))
    pictures = [Image.open(BytesIO(data)) for data in files.values()]
    assert len(set(files.values())) == 12
    assert {picture.format for picture in pictures} == {"JPEG"}
    assert len({picture.size for picture in pictures}) > 2


def test_the_seed_decides_the_scenes():
    first, again, other = (list(draw_pool("tulip", 2, seed)) for seed in (1, 1, 2))
    assert first == again != other
