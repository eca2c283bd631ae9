"""Flat shapes, drawn in a frame of their own that can be moved, scaled and turned."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import ImageColor, ImageDraw

Colour = str | tuple[int, ...]
Points = NDArray[np.complex128]
"""An outline, as x + iy with y pointing down."""

CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 41))
ALONG = np.linspace(0, 1, 16)


def mix(one: Colour, other: Colour, share: float) -> tuple[int, ...]:
    """The colour that lies `share` of the way from one to the other."""
    ends = [ImageColor.getrgb(end) if isinstance(end, str) else end for end in (one, other)]
    return tuple(round(a + (b - a) * share) for a, b in zip(*ends, strict=True))


def shaded(colour: Colour, depth: float = 0.2) -> tuple[int, ...]:
    return mix(colour, "#2b2350", depth)


def curve(start: complex, towards: complex, end: complex) -> Points:
    """A quadratic Bézier curve."""
    return (1 - ALONG) ** 2 * start + 2 * ALONG * (1 - ALONG) * towards + ALONG**2 * end


@dataclass(frozen=True)
class Pen:
    """Draws with 0 at the pixel `origin`; `unit`'s length is the scale and its angle the turn."""

    canvas: ImageDraw.ImageDraw
    origin: complex = 0
    unit: complex = 1
    mirrored: bool = False

    def at(self, point: complex, size: float, turn: float = 0, mirrored: bool = False) -> "Pen":
        """A pen for a part centred on `point`."""
        unit = self.unit * size * np.exp(1j * turn)
        return replace(self, origin=complex(*self._pixels([point])), unit=unit, mirrored=mirrored)

    def fill(self, colour: Colour, *outline: ArrayLike) -> None:
        self.canvas.polygon(self._pixels(np.hstack(outline)), fill=colour)

    def stroke(self, colour: Colour, width: float, *path: ArrayLike) -> None:
        pixels = max(1, round(width * abs(self.unit)))
        self.canvas.line(self._pixels(np.hstack(path)), fill=colour, width=pixels)

    def oval(self, colour: Colour, centre: complex, radius: float, squash: float = 1) -> None:
        self.fill(colour, centre + radius * (CIRCLE.real + 1j * squash * CIRCLE.imag))

    def block(self, colour: Colour, corner: complex, opposite: complex) -> None:
        across = complex(opposite.real, corner.imag)
        self.fill(colour, [corner, across, opposite, corner + opposite - across])

    def lathe(self, colour: Colour, profile: ArrayLike, left: float = -1, right: float = 1) -> None:
        """Fill an upright strip of the round body whose right-hand edge is `profile`."""
        edge = np.asarray(profile)
        x, y = edge.real, 1j * edge.imag
        self.fill(colour, left * x + y, (right * x + y)[::-1])

    def solid(self, colour: Colour, profile: ArrayLike) -> None:
        """Fill a whole round body, with one side in shade."""
        self.lathe(colour, profile)
        self.lathe(shaded(colour, 0.16), profile, left=0.4)

    def _pixels(self, outline: ArrayLike) -> list[float]:
        points = np.asarray(outline, dtype=complex)
        if self.mirrored:
            points = -points.conj()
        return (self.origin + self.unit * points).view(float).tolist()
