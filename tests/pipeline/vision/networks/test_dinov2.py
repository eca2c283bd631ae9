from io import BytesIO

import cv2
import numpy as np
import onnx
import pytest
from PIL import Image
from scipy.special import erf, softmax

from pipeline.errors import UserError
from pipeline.sources.sample import draw_pool
from pipeline.vision.deep.arrays import unit
from pipeline.vision.networks.dinov2 import Network
from pipeline.vision.networks.dinov2_graph import build
from pipeline.vision.networks.sources import DINOV2_SMALL
from pipeline.vision.networks.tensors import Tensors
from tests.deep_support import random_weights, write_weights
from tests.real_weights import real_weights_folders


def plain_transformer(weights, picture, layers, positions):
    """The textbook forward pass in floats."""

    def linear(x, name):
        return x @ weights[f"{name}.weight"].reshape(-1, x.shape[1]).T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-6)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    pixels = (np.asarray(picture) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    starts = range(0, picture.width, 14)
    tiles = [pixels[y : y + 14, x : x + 14].transpose(2, 0, 1) for y in starts for x in starts]
    x = linear(np.reshape(tiles, (len(tiles), -1)), "embeddings.patch_embeddings.projection")
    x = np.vstack([weights["embeddings.cls_token"][0], x])
    x += positions
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        heads = (
            np.hsplit(
                linear(norm(x, f"{layer}.norm1"), f"{layer}.attention.attention.{part}"),
                x.shape[1] // 64,
            )
            for part in ("query", "key", "value")
        )
        mixed = np.hstack([softmax(q @ k.T / 8, 1) @ v for q, k, v in zip(*heads, strict=True)])
        change = linear(mixed, f"{layer}.attention.output.dense")
        x += change * weights[f"{layer}.layer_scale1.lambda1"]
        hidden = linear(norm(x, f"{layer}.norm2"), f"{layer}.mlp.fc1")
        change = linear(hidden * (1 + erf(hidden / 2**0.5)) / 2, f"{layer}.mlp.fc2")
        x += change * weights[f"{layer}.layer_scale2.lambda1"]
    return norm(x, "layernorm")


def test_integer_graph_matches_a_plain_transformer(tmp_path):
    shape = {"width": 128, "layers": 2, "change": 1}
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 256, (56, 56, 3), np.uint8))
    ours = Network(write_weights(tmp_path, **shape)).features(picture, 4)
    weights = random_weights(**shape)
    plain = plain_transformer(weights, picture, 2, weights["embeddings.position_embeddings"][0])
    assert (unit(ours) * unit(plain)).sum(axis=1).min() > 0.998


def test_the_real_weights_match_a_plain_transformer():
    file = DINOV2_SMALL.find(real_weights_folders()[DINOV2_SMALL.setting])
    [(_, data)] = draw_pool("balloon", 1)
    picture, weights = Image.open(BytesIO(data)).resize((98, 98)), Tensors(file)
    first, grid = np.split(weights["embeddings.position_embeddings"][0], [1])
    resampled = [
        cv2.resize(plane, (7, 7), interpolation=cv2.INTER_CUBIC).ravel()
        for plane in grid.T.reshape(-1, 37, 37)
    ]
    plain = plain_transformer(weights, picture, 12, np.vstack([first, np.transpose(resampled)]))
    assert (unit(Network(file).features(picture, 7)) * unit(plain)).sum(axis=1).mean() > 0.97


def test_no_pair_of_products_overflows_sixteen_bits():
    constants = onnx.load_from_string(build(random_weights())).graph.initializer
    arrays = map(onnx.numpy_helper.to_array, constants)
    largest = max(np.abs(array.astype(int)).max() for array in arrays if array.dtype == np.int8)
    assert 2 * 255 * largest < 2**15


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (640, 480)])
def test_any_shape_of_picture_gives_the_same_grid(tmp_path, size):
    features = Network(write_weights(tmp_path)).features(Image.new("RGB", size), 7)
    assert features.shape == (50, 64)
    assert np.isfinite(features).all()


def test_a_cut_off_download_is_called_damaged(tmp_path):
    file = write_weights(tmp_path)
    file.write_bytes(file.read_bytes()[:5000])
    with pytest.raises(UserError, match="damaged"):
        Network(file)
