"""A tiny random network, and a model fitted on it, so that `deep` runs without a download."""

from functools import cache
from pathlib import Path

import numpy as np
from django.conf import settings
from django.core.management import call_command
from django.test import override_settings
from PIL import Image
from safetensors.numpy import save_file

WIDTH = 64
COLOURS = {"red": (230, 30, 30), "blue": (30, 30, 230), "yellow": (230, 230, 30)}


def random_weights(seed=0, width=WIDTH, layers=1, change=0.05):
    """DINOv2's tensors. With a small `change`, a patch's features are mostly its colours."""
    rng = np.random.default_rng(seed)
    weights = {
        "embeddings.cls_token": rng.normal(0, 0.01, (1, 1, width)),
        "embeddings.position_embeddings": rng.normal(0, 0.01, (1, 1 + 4 * 4, width)),
        "embeddings.patch_embeddings.projection.weight": rng.normal(0, 0.04, (width, 3, 14, 14)),
        "embeddings.patch_embeddings.projection.bias": rng.normal(0, 0.1, width),
    }
    shapes = {
        **{f"attention.attention.{part}": (width, width) for part in ("query", "key", "value")},
        "attention.output.dense": (width, width),
        "mlp.fc1": (4 * width, width),
        "mlp.fc2": (width, 4 * width),
    }
    norms = ["layernorm"]
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        norms += [f"{layer}.norm1", f"{layer}.norm2"]
        for name, shape in shapes.items():
            weights[f"{layer}.{name}.weight"] = rng.normal(0, shape[1] ** -0.5, shape)
            weights[f"{layer}.{name}.bias"] = rng.normal(0, 0.1, shape[0])
        for name in ("layer_scale1", "layer_scale2"):
            weights[f"{layer}.{name}.lambda1"] = change * rng.uniform(0.5, 1.5, width)
    for norm in norms:
        weights[f"{norm}.weight"] = rng.uniform(0.5, 1.5, width)
        weights[f"{norm}.bias"] = rng.normal(0, 0.1, width)
    return {name: values.astype(np.float32) for name, values in weights.items()}


def write_weights(folder, **options):
    folder.mkdir(parents=True, exist_ok=True)
    save_file(random_weights(**options), folder / "model.safetensors")
    return folder / "model.safetensors"


def block(colour, large, rng):
    """A block of colour on mottled grey, large and central or small in a corner, and its box."""
    size = rng.uniform(0.55, 0.75, 2) if large else rng.uniform(0.18, 0.28, 2)
    low = (1 - size) / 2 if large else rng.choice([0.03, 0.68], 2)
    box = np.concatenate([low, low + size])
    ground = Image.fromarray(rng.integers(60, 190, (6, 6), np.uint8)).resize((112, 112))
    picture = ground.convert("RGB")
    picture.paste(colour, tuple((112 * box).astype(int)))
    return picture, box


def write_boxes(folder, each=24):
    """Photos of blocks and the table of their boxes."""
    rng, lines = np.random.default_rng(0), ["file,label,x0,y0,x1,y1,truncated"]
    for label, colour in COLOURS.items():
        for number in range(each):
            picture, box = block(colour, number % 2, rng)
            picture.save(folder / f"{label}{number}.png")
            lines.append(f"{label}{number}.png,{label},{','.join(map(str, box))},0")
    (folder / "boxes.csv").write_text("\n".join(lines))
    return folder / "boxes.csv"


@cache
def tiny_deep():
    """The folder of weights and the model file: DEEP_WEIGHTS and DEEP_MODEL."""
    folder = Path(settings.DATA_DIR) / "tiny deep"
    write_weights(folder)
    with override_settings(DEEP_WEIGHTS=folder):
        call_command("refit-deep", write_boxes(folder), "--output", folder / "model.npz")
    return folder, folder / "model.npz"
