"""Each photo's colour counts in the cache. Counting needs OpenCV, which only workers load."""

from PIL import Image

from pipeline.cache import Measure
from pipeline.vision.typical.records import SIDE


def count_colours(picture: Image.Image, image_id: int) -> bytes:
    from pipeline.vision.typical.region import measure

    return measure(picture)


COLOUR_COUNTS = Measure("typical colours 2", count_colours, at_least=SIDE)


def warm_up() -> None:
    import pipeline.vision.typical.region  # noqa: F401
