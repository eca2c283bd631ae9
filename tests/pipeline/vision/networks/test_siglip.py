"""SigLIP on its real weights."""

from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from safetensors.numpy import save_file
from scipy.special import softmax
from tokenizers import Tokenizer

from pipeline.errors import UserError
from pipeline.sources.sample import draw_pool
from pipeline.vision.deep.arrays import unit
from pipeline.vision.networks.siglip import SIDE, Network
from pipeline.vision.networks.siglip_graph import turn
from pipeline.vision.networks.sources import SIGLIP
from pipeline.vision.networks.tensors import Tensors
from tests.real_weights import real_weights_folders


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    file = SIGLIP.find(real_weights_folders()[SIGLIP.setting])
    return Network(file, tmp_path_factory.mktemp("networks"))


@pytest.fixture(scope="module")
def whole_vocabulary(network):
    tokenizer = Tokenizer.from_file(str(network.file.with_name("tokenizer.json")))
    tokenizer.padding = None
    return tokenizer.compile()


class Plain:
    """The textbook forward passes, in floats."""

    def __init__(self, file):
        self.weights = Tensors(file)

    def linear(self, x, name):
        weight = self.weights[f"{name}.weight"]
        return x @ weight.reshape(len(weight), -1).T + self.weights[f"{name}.bias"]

    def norm(self, x, name):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-6)
        return x * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def attend(self, *parts):
        heads = zip(*(np.hsplit(part, 12) for part in parts), strict=True)
        return np.hstack([softmax(q @ k.T / 8, 1) @ v for q, k, v in heads])

    def perceptron(self, x, name):
        x = self.linear(x, f"{name}.fc1")
        x = x * (1 + np.tanh(0.79788456 * (x + 0.044715 * x * x * x))) / 2
        return self.linear(x, f"{name}.fc2")

    def tower(self, x, name):
        x = x + self.weights[f"{name}.embeddings.position_embedding.weight"]
        for layer in (f"{name}.encoder.layers.{number}" for number in range(12)):
            even = self.norm(x, f"{layer}.layer_norm1")
            parts = (self.linear(even, f"{layer}.self_attn.{part}_proj") for part in "qkv")
            x = x + self.linear(self.attend(*parts), f"{layer}.self_attn.out_proj")
            x = x + self.perceptron(self.norm(x, f"{layer}.layer_norm2"), f"{layer}.mlp")
        return x

    def features(self, picture):
        pixels, starts = np.asarray(picture, np.float32) / 127.5 - 1, range(0, 224, 16)
        tiles = [pixels[y : y + 16, x : x + 16].transpose(2, 0, 1) for y in starts for x in starts]
        x = self.linear(np.reshape(tiles, (196, -1)), "vision_model.embeddings.patch_embedding")
        return self.norm(self.tower(x, "vision_model"), "vision_model.post_layernorm")

    def pool(self, features):
        head = "vision_model.head"
        matrices = np.split(self.weights[f"{head}.attention.in_proj_weight"], 3)
        biases = np.split(self.weights[f"{head}.attention.in_proj_bias"], 3)
        inputs = self.weights[f"{head}.probe"][0], features, features
        parts = (x @ w.T + b for x, w, b in zip(inputs, matrices, biases, strict=True))
        x = self.linear(self.attend(*parts), f"{head}.attention.out_proj")
        return unit(x + self.perceptron(self.norm(x, f"{head}.layernorm"), f"{head}.mlp"))[0]

    def words(self, ids):
        ids = [*ids, *[0] * (64 - len(ids))]
        x = self.tower(
            self.weights.rows("text_model.embeddings.token_embedding.weight", ids), "text_model"
        )
        x = self.norm(x[-1:], "text_model.final_layer_norm")
        return unit(self.linear(x, "text_model.head"))[0]


def test_pictures_and_their_parts_match_a_plain_transformer(network):
    [(_, data)] = draw_pool("balloon", 1)
    picture, plain = Image.open(BytesIO(data)).resize((224, 224)), Plain(network.file)
    parts = np.array([np.arange(SIDE**2) < count for count in (SIDE**2, 4)])
    features = network.features(picture)
    whole, corner = unit(network.embed_parts(features, parts))
    assert whole @ plain.pool(plain.features(picture)) > 0.95
    assert corner @ plain.pool(features[:4]) > 0.9999


def test_words_match_a_plain_transformer(network, whole_vocabulary):
    expected = Plain(network.file).words(whole_vocabulary.encode("ein roter ballon").ids)
    assert network.embed_words(" Ein roter\nBallon") @ expected > 0.995


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="<[▁"), max_size=40))
def test_the_part_of_the_vocabulary_cuts_text_as_the_whole_does(network, whole_vocabulary, text):
    text = " ".join(f"internationalization {text} 犬が走る".lower().split())
    assert network.token_ids(text) == list(whole_vocabulary.encode(text).ids[:-1])


@pytest.mark.parametrize("text", ["", "<eos><pad>", "\x00", "word " * 100_000])
def test_any_text_has_an_embedding(network, text):
    assert np.linalg.norm(network.embed_words(text)) == pytest.approx(1)


@given(st.integers(0, 99))
def test_turning_keeps_a_vector_s_mean_and_length_and_undoes_itself(seed):
    vector = np.random.default_rng(seed).normal(1, 3, 128).astype(np.float32)
    turned = turn(vector)
    assert (turned.mean(), turned.std()) == pytest.approx((vector.mean(), vector.std()), abs=1e-4)
    assert turn(turned) == pytest.approx(vector, abs=1e-4)


def test_other_weights_are_refused(tmp_path):
    file = tmp_path / "model.safetensors"
    save_file({"logit_scale": np.ones(1, "f4"), "logit_bias": np.ones(1, "f4")}, file)
    with pytest.raises(UserError, match="another SigLIP"):
        Network(file, tmp_path)
    file.write_bytes(file.read_bytes()[:-3])
    with pytest.raises(UserError, match="damaged"):
        Network(file, tmp_path)
