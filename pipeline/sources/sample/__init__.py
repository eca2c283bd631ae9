"""The drawn sample: pools as uneven as a tag search's, made without the network."""

from collections.abc import Callable, Iterator
from io import BytesIO
from random import Random
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFilter

from . import subjects
from .backdrops import Terrain, hills, landscape, meadow, sea
from .pen import Pen


class Subject(NamedTuple):
    draw: Callable[[Pen, Random], None]
    terrain: Terrain
    sway: float
    flies: bool = False


SUBJECTS = {
    "lighthouse": Subject(subjects.lighthouse, sea, sway=0.01),
    "sailboat": Subject(subjects.sailboat, sea, sway=0.07),
    "balloon": Subject(subjects.balloon, hills, sway=0.08, flies=True),
    "tulip": Subject(subjects.tulip, meadow, sway=0.14),
    "toadstool": Subject(subjects.toadstool, meadow, sway=0.1),
}
CATEGORIES = tuple(SUBJECTS)
STRAYS = (Subject(subjects.cottage, meadow, sway=0), Subject(subjects.pine, hills, sway=0.03))
SIZES = ((400, 300), (400, 266), (400, 320), (360, 360), (300, 400), (320, 400))
FRAMINGS = {"close": 36, "distant": 22, "cut off": 12, "stray": 18, "empty": 12}
"""How often, in a hundred scenes, each kind of shot is taken."""
OVERSAMPLING = 2  # Pillow draws without anti-aliasing.


def draw_pool(category: str, count: int, seed: int = 0) -> Iterator[tuple[str, bytes]]:
    """Yield `count` JPEG files as (name, bytes). A longer pool begins with the shorter one."""
    for number in range(1, count + 1):
        file = BytesIO()
        draw_scene(SUBJECTS[category], *_shot(category, seed, number)).save(
            file, "JPEG", quality=88
        )
        yield _name(category, number), file.getvalue()


def framings(category: str, count: int, seed: int = 0) -> dict[str, str]:
    """How each of a pool's files is framed, by its name."""
    return {_name(category, n): _shot(category, seed, n)[0] for n in range(1, count + 1)}


def _name(category: str, number: int) -> str:
    return f"{category}-{number:03}.jpg"


def _shot(category: str, seed: int, number: int) -> tuple[str, Random]:
    """A scene's framing, and the generator that goes on to draw it."""
    rng = Random(f"{category} {seed} {number}")
    return rng.choices(list(FRAMINGS), list(FRAMINGS.values()))[0], rng


def draw_scene(subject: Subject, framing: str, rng: Random) -> Image.Image:
    if framing == "stray":
        subject = rng.choice([*STRAYS, *(s for s in SUBJECTS.values() if s is not subject)])
        framing = rng.choice(["close", "distant", "distant"]) if subject in STRAYS else "distant"
    width, height = (side * OVERSAMPLING for side in rng.choice(SIZES))
    horizon = rng.uniform(0.65, 0.85) if subject.flies else rng.uniform(0.45, 0.72)
    if framing == "close":
        # Drawn small and enlarged, the backdrop falls out of focus at little cost.
        picture = landscape((width // 4, height // 4), subject.terrain, horizon, rng)
        picture = picture.filter(ImageFilter.GaussianBlur(rng.uniform(0.6, 1.6)))
        picture = picture.resize((width, height), Image.Resampling.BILINEAR)
    else:
        picture = landscape((width, height), subject.terrain, horizon, rng)
    pen = Pen(ImageDraw.Draw(picture, "RGBA"), unit=height)
    for centre, size in _places(framing, width / height, horizon, subject.flies, rng):
        subject.draw(pen.at(centre, size, rng.gauss(0, subject.sway), rng.random() < 0.3), rng)
    return picture.reduce(OVERSAMPLING)


def _places(
    framing: str, width: float, horizon: float, flies: bool, rng: Random
) -> Iterator[tuple[complex, float]]:
    """The centre and size of each copy of the subject, in picture heights, farthest first."""
    if framing == "close":
        size = rng.uniform(0.72, 0.9) * min(1, width * 1.1)
        y = rng.uniform(0.46, 0.54) if flies else rng.uniform(0.9, 0.96) - size / 2
        yield complex(width * rng.uniform(0.43, 0.57), y), size
    elif framing == "cut off":
        size = rng.uniform(0.6, 1)
        yield complex(rng.choice([0.04, 0.96]) * width, rng.uniform(0.95, 1.15) - size / 2), size
    elif framing == "distant":
        for nearness in sorted(rng.random() for _ in range(rng.choice([1, 1, 2, 3]))):
            size = 0.14 + 0.2 * nearness
            foot = rng.uniform(0.35, 0.7) if flies else horizon + 0.06 + (0.9 - horizon) * nearness
            yield complex(width * rng.uniform(0.08, 0.92), foot - size / 2), size
