"""Landscapes for the sample's subjects to stand in."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from .pen import Colour, Pen, curve, mix, shaded
from .subjects import CREAM, GOLD, cottage, grass, pine


class Light(NamedTuple):
    zenith: str
    haze: str
    hills: str
    water: str
    field: str


LIGHTS = (
    Light("#4aa3df", "#d8f0f7", "#4f7fa8", "#1f7fb5", "#6fb45f"),
    Light("#7cc4e8", "#fdf0d0", "#5c8f9c", "#2a9db5", "#93bf5a"),
    Light("#6f86c9", "#ffd2b0", "#7a679f", "#4a68a8", "#5f9468"),
    Light("#4b4591", "#f9a98a", "#5c4383", "#433f85", "#3f6f62"),
    Light("#79cbc0", "#f3f6d8", "#3f8c8a", "#1b8f96", "#58a877"),
    Light("#16224d", "#4f6fa8", "#22325f", "#1a3566", "#245a55"),
    Light("#f2b6a0", "#fdeecb", "#b47f8c", "#4f9aa8", "#a3ad5c"),
    Light("#a9b8d6", "#eef0f2", "#66789c", "#527fa3", "#6c9f7d"),
)


class View(NamedTuple):
    """A picture in the making: `pen` counts in heights from its top left corner."""

    pen: Pen
    width: float
    horizon: float
    light: Light


Terrain = Callable[[View, Random], None]


def landscape(size: tuple[int, int], terrain: Terrain, horizon: float, rng: Random) -> Image.Image:
    """A sky, and the terrain from `horizon` (a fraction of the height) down."""
    light = rng.choice(LIGHTS)
    heights = np.linspace(0, 1 / horizon, 24).clip(max=1)
    column = np.array([[mix(light.zenith, light.haze, h)] for h in heights], np.uint8)
    gradient = Image.fromarray(column).resize((1, size[1]), Image.Resampling.BILINEAR)
    picture = gradient.resize(size, Image.Resampling.NEAREST)
    pen = Pen(ImageDraw.Draw(picture, "RGBA"), unit=size[1])
    view = View(pen, size[0] / size[1], horizon, light)
    _sky(view, rng)
    terrain(view, rng)
    return picture


def sea(view: View, rng: Random) -> None:
    pen, width, horizon, light = view
    for distance in (0.55, 0.2):
        _ridge(view, mix(light.hills, light.haze, distance), horizon + 0.03, 0.25, rng)
    for depth in np.linspace(0, 1, 5, endpoint=False):
        colour = mix(light.haze, shaded(light.water, depth * 0.3), 0.65 + 0.35 * depth)
        x = np.linspace(0, width, 60)
        swell = 0.016 * depth * np.sin(x * rng.uniform(14, 24) + rng.uniform(0, 6))
        pen.fill(colour, x + 1j * (horizon + (1 - horizon) * depth + swell), width + 1j, 1j)
    for _ in range(24):
        pen.oval((255, 255, 255, 70), _on_ground(view, rng), rng.uniform(0.015, 0.06), squash=0.08)


def hills(view: View, rng: Random) -> None:
    pen, _, horizon, light = view
    for distance in (0.6, 0.3):
        _ridge(view, mix(light.hills, light.haze, distance), horizon, 0.5 * distance + 0.05, rng)
    for depth in (0, 0.4, 0.75):
        colour = mix(light.haze, shaded(light.field, depth * 0.35), 0.7 + 0.3 * depth)
        _ridge(view, colour, horizon + (1 - horizon) * depth + 0.02, 0.09, rng)
    spots = [_on_ground(view, rng) for _ in range(rng.randint(2, 9))]
    for spot in sorted(spots, key=lambda spot: spot.imag):
        size = 0.06 + 0.3 * (spot.imag - horizon)
        thing, scale = (cottage, 0.6) if rng.random() < 0.15 else (pine, 1)
        thing(pen.at(spot - 0.3j * size, size * scale), rng)


def meadow(view: View, rng: Random) -> None:
    hills(view, rng)
    for _ in range(14):
        spot = _on_ground(view, rng)
        size = 0.02 + 0.22 * (spot.imag - view.horizon)
        grass(view.pen.at(spot, size), rng)
        view.pen.oval(rng.choice([CREAM, CREAM, GOLD]), spot - 0.4j * size, size * 0.13)


def _sky(view: View, rng: Random) -> None:
    pen, width, horizon, _ = view
    sun, radius = complex(rng.uniform(0, width), rng.uniform(0.1, horizon)), rng.uniform(0.04, 0.1)
    for halo, opacity in ((3, 22), (1.8, 40), (1, 235)):
        pen.oval((255, 246, 214, opacity), sun, radius * halo)
    for _ in range(rng.randint(1, 5)):
        spot = complex(rng.uniform(0, width), rng.uniform(0.08, 0.8) * horizon)
        _cloud(pen.at(spot, rng.uniform(0.1, 0.26)), rng)
    for _ in range(rng.choice([0, 0, 3, 5])):
        bird = pen.at(complex(rng.uniform(0, width), rng.uniform(0, 0.6) * horizon), 0.025)
        bird.stroke("#39426b", 0.16, curve(-1 - 0.2j, -0.4 - 0.7j, 0), curve(0, 0.4 - 0.7j, 1))


def _cloud(pen: Pen, rng: Random) -> None:
    x = np.linspace(-1, 1, 60)
    puffs = [(-0.72, 0.28), (-0.28, rng.uniform(0.35, 0.55)), (0.25, rng.uniform(0.3, 0.5))]
    tops = [np.sqrt((r**2 - (x - middle) ** 2).clip(0)) for middle, r in [*puffs, (0.75, 0.25)]]
    pen.fill((255, 255, 255, rng.randint(70, 190)), x - 1j * np.max(tops, axis=0))


def _ridge(view: View, colour: Colour, foot: float, height: float, rng: Random) -> None:
    x = np.linspace(0, view.width, 48)
    waves = [np.sin(x * rng.uniform(2, 4.5) * n + rng.uniform(0, 6)) / n**1.3 for n in (1, 2, 4)]
    top = foot - height * (0.4 + 0.35 * np.sum(waves, axis=0))
    view.pen.fill(colour, x + 1j * top, view.width + 1j, 1j)


def _on_ground(view: View, rng: Random) -> complex:
    return complex(rng.uniform(0, view.width), rng.uniform(view.horizon + 0.03, 1))
