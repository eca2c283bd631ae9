"""Drawings that stand in for three image models' outputs: one sound, and two with a flaw."""

from collections.abc import Callable
from pathlib import Path
from random import Random

from PIL import Image, ImageEnhance, ImageFilter

from . import SUBJECTS, draw_scene

MODELS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "crisp": lambda picture: picture,
    "faded": lambda picture: ImageEnhance.Color(picture).enhance(0.35),
    "hazy": lambda picture: picture.filter(ImageFilter.GaussianBlur(2.5)),
}
SCENES = 4  # of each subject


def write_outputs(folder: Path) -> tuple[Path, Path]:
    """Write a folder of `model/id.jpg` and a table of prompts, and give both paths."""
    outputs, table, rows = folder / "outputs", folder / "prompts.csv", ["id,prompt"]
    for model in MODELS:
        (outputs / model).mkdir(parents=True)
    for name, subject in SUBJECTS.items():
        for number in range(1, SCENES + 1):
            scene = draw_scene(subject, "close", Random(f"{name} {number}"))
            rows.append(f"{name}-{number},A drawing of a {name} (scene {number})")
            for model, flaw in MODELS.items():
                flaw(scene).save(outputs / model / f"{name}-{number}.jpg", quality=88)
    table.write_text("\n".join(rows))
    return outputs, table
