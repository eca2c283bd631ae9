"""The sample's subjects. Each fills about the unit square around 0 and has a usual colour."""

from itertools import pairwise
from random import Random

import numpy as np

from .pen import Pen, curve, mix, shaded

CREAM, INK, WOOD = "#fff6e5", "#27304f", "#9a6239"
RED, ORANGE, GOLD, PINK = "#e23b36", "#f47b2a", "#ffc533", "#f2558c"
TEAL, BLUE, PLUM = "#12a5a0", "#2563b8", "#8447b5"
GREENS = ("#2f8f55", "#47a35a", "#1f7a55")


def lighthouse(pen: Pen, rng: Random) -> None:
    paint = rng.choice([RED, RED, RED, RED, INK, BLUE])
    for side in (-1, 1):
        pen.fill((255, 240, 170, 95), [-0.34j, side * 0.62 - 0.46j, side * 0.62 - 0.24j])
    if rng.random() < 0.6:
        cottage(pen.at(0.25 + 0.27j, 0.36), rng)
    edge = np.linspace(0.095 - 0.23j, rng.uniform(0.16, 0.21) + 0.42j, rng.choice([4, 6, 6, 8]))
    for band, profile in enumerate(pairwise(edge)):
        pen.solid(CREAM if band % 2 else paint, profile)
    pen.solid("#ffe27a", [0.075 - 0.39j, 0.075 - 0.25j])
    pen.solid(paint, [-0.5j, 0.115 - 0.385j])
    pen.solid(INK, [0.145 - 0.255j, 0.1 - 0.21j])
    pen.stroke(INK, 0.008, [-0.14 - 0.305j, 0.14 - 0.305j])
    for x in np.linspace(-0.135, 0.135, 7):
        pen.stroke(INK, 0.007, [x - 0.305j, x - 0.25j])
    for y in (-0.1j, 0.1j, 0.31j):
        pen.oval(INK, y, 0.022)
        pen.block(INK, y - 0.022, y + 0.022 + 0.055j)
    for x in (-0.36, 0.38, -0.2, 0.2, 0.0):
        rock, top = pen.at(x + 0.5j, rng.uniform(0.15, 0.2)), rng.uniform(0.55, 0.85)
        rock.solid(mix("#56607f", "#8b88a0", rng.random()), [0.35 - top * 1j, 0.8 - 0.4j, 1])


def sailboat(pen: Pen, rng: Random) -> None:
    hull, jib = rng.choice([INK, RED, WOOD, BLUE]), rng.choice([CREAM, ORANGE, ORANGE, GOLD, RED])
    leech = curve(-0.04 - 0.45j, -rng.uniform(0.22, 0.36) - 0.15j, -0.42 + 0.24j)
    pen.fill(CREAM, leech, -0.04 + 0.24j)
    for start in rng.choice([[], [10], [5, 8, 11]]):
        stripe = leech[start : start + 2]
        pen.fill(hull, stripe, -0.04 + 1j * stripe.imag[::-1])
    belly = curve(0.01 - 0.4j, rng.uniform(0.25, 0.62) - 0.15j, 0.44 + 0.24j)
    pen.fill(jib, belly, curve(0.03 + 0.24j, 0.14, 0.01 - 0.4j))
    pen.fill(shaded(jib, 0.12), curve(0.01 - 0.4j, 0.27, 0.16 + 0.24j), 0.03 + 0.24j, 0.07)
    pen.stroke(INK, 0.016, [-0.02 - 0.5j, -0.02 + 0.32j])
    pen.stroke(INK, 0.012, [-0.44 + 0.25j, -0.02 + 0.25j])
    pen.fill(RED, [-0.02 - 0.51j, -0.16 - 0.48j, -0.02 - 0.45j])
    pen.fill(hull, -0.46 + 0.32j, curve(0.5 + 0.29j, 0.42 + 0.44j, 0.3 + 0.48j), -0.38 + 0.48j)
    pen.stroke(CREAM, 0.014, [-0.44 + 0.35j, 0.47 + 0.325j])
    for x in (-0.14, 0, 0.14):
        pen.oval(CREAM, x + 0.4j, 0.018)
    for x in np.linspace(-0.42, 0.38, 7):
        pen.oval("#eaf7fa", x + 0.485j, rng.uniform(0.06, 0.11), squash=0.2)


def balloon(pen: Pen, rng: Random) -> None:
    cloth = rng.choice(
        [(GOLD, ORANGE), (GOLD, ORANGE, RED), (GOLD, RED), (GOLD, TEAL), (CREAM, PLUM)]
    )
    radius = rng.uniform(0.34, 0.41)
    arc = np.linspace(0, 2.2, 20)
    crown = radius * np.sin(arc) - 0.34j * np.cos(arc) - 0.16j
    envelope = np.hstack([crown, np.linspace(crown[-1], 0.085 + 0.27j, 7)[1:]])
    for x in (-1, -0.35, 0.35, 1):
        pen.stroke(INK, 0.007, [0.08 * x + 0.27j, 0.06 * x + 0.41j])
    if rng.random() < 0.65:
        seams = np.sin(np.linspace(-np.pi / 2, np.pi / 2, rng.choice([8, 10, 12])))
        for gore, (left, right) in enumerate(pairwise(seams)):
            pen.lathe(cloth[gore % len(cloth)], envelope, left, right)
    else:
        for ring, top in enumerate(range(0, len(envelope) - 1, 3)):
            pen.lathe(cloth[ring % len(cloth)], envelope[top : top + 4])
    pen.lathe((43, 35, 80, 40), envelope, left=0.55)
    pen.solid(INK, [0.092 + 0.26j, 0.075 + 0.3j])
    pen.solid(WOOD, [0.075 + 0.4j, 0.06 + 0.5j])
    pen.solid(shaded(WOOD), [0.083 + 0.39j, 0.083 + 0.415j])


def tulip(pen: Pen, rng: Random) -> None:
    petal, green = rng.choice([PINK, PINK, PINK, PINK, GOLD, PLUM]), rng.choice(GREENS)
    pen.stroke(shaded(green, 0.1), 0.04, curve(0, rng.uniform(-0.08, 0.08) + 0.3j, 0.62j))
    for side in (-1, 1):
        tip = side * rng.uniform(0.3, 0.46) + rng.uniform(-0.02, 0.2) * 1j
        rib = curve(tip, side * 0.2 + 0.35j, 0.62j)
        pen.fill(green, curve(0.62j, side * 0.04 + 0.2j, tip), rib)
        pen.fill(shaded(green), curve(0.62j, side * 0.36 + 0.55j, tip), rib)
    spread = rng.uniform(0.14, 0.33)
    pen.solid(shaded(petal), curve(-0.5j, 0.36 - 0.25j, 0.05 + 0.08j))
    for side, colour in ((1, shaded(petal, 0.07)), (-1, mix(petal, CREAM, 0.16))):
        tip = side * spread - 0.45j
        outer = curve(tip, side * 0.46 + 0.12j, -side * 0.03 + 0.11j)
        pen.fill(colour, outer, curve(outer[-1], -side * 0.22 - 0.16j, tip))
    pen.stroke((255, 246, 229, 110), 0.016, curve(-spread * 0.8 - 0.3j, -0.24 - 0.08j, -0.13))


def toadstool(pen: Pen, rng: Random) -> None:
    cap = rng.choice([RED, RED, RED, RED, ORANGE, WOOD])
    width, rim = rng.uniform(0.38, 0.5), rng.uniform(-0.12, 0.04)
    pen.oval("#d9b99b", rim * 1j, width * 0.96, squash=0.2)
    pen.solid(CREAM, np.hstack([curve(0.085 + rim * 1j, 0.09 + 0.25j, 0.16 + 0.43j), 0.12 + 0.5j]))
    pen.solid("#f0dcc0", [0.09 + (rim + 0.14) * 1j, 0.15 + (rim + 0.22) * 1j])
    dome = curve(-0.48j, width * rng.uniform(0.6, 1) - 0.48j, width + rim * 1j)
    pen.solid(cap, dome)
    for ring, spots in ((6, 2), (10, 3), (13, 4)):
        for across in np.linspace(-0.72, 0.72, spots):
            x = dome[ring].real * across * (0.7 if spots == 2 else 1) + rng.uniform(-0.02, 0.02)
            y = dome[ring].imag + rng.uniform(-0.015, 0.015)
            pen.oval(CREAM, complex(x, y), rng.uniform(0.022, 0.048), squash=0.8)
    for x in (-0.2, 0.17):
        grass(pen.at(x + 0.41j, 0.22), rng)


def cottage(pen: Pen, rng: Random) -> None:
    wall, roof = rng.choice([CREAM, "#f3d9a4", "#dfe8ee"]), rng.choice([INK, WOOD, "#b5523b"])
    pen.block(shaded(roof), 0.2 - 0.42j, 0.3 - 0.1j)
    pen.block(wall, -0.42 - 0.02j, 0.42 + 0.48j)
    pen.lathe(roof, [0.34 - 0.3j, 0.5 + 0.04j])
    pen.block(roof, -0.07 + 0.18j, 0.07 + 0.48j)
    for x in (-0.32, 0.17):
        pen.block("#6fa3c7", x + 0.16j, x + 0.15 + 0.32j)


def pine(pen: Pen, rng: Random) -> None:
    green = shaded(rng.choice(GREENS), rng.uniform(0.1, 0.4))
    pen.block(shaded(WOOD), -0.035 + 0.3j, 0.035 + 0.5j)
    for top, width in ((-0.08, 0.32), (-0.3, 0.25), (-0.5, 0.18)):
        pen.solid(green, [top * 1j, width + (top + 0.24 + width * 0.6) * 1j])


def grass(pen: Pen, rng: Random) -> None:
    for lean in (-0.4, -0.15, 0.1, 0.35):
        tip, foot = complex(lean, rng.uniform(-0.5, 0)), lean / 3 + 0.5j
        pen.fill(rng.choice(GREENS), [foot - 0.06, tip, foot + 0.06])
