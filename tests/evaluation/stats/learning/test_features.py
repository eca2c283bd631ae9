import numpy as np
import pytest

from evaluation.stats.learning.features import Named, describe
from pipeline.methods.named.model import SHIPPED
from pipeline.vision.deep.arrays import unit
from pipeline.vision.deep.descriptors import GLANCE
from pipeline.vision.deep.model import load_model
from pipeline.vision.named.finding import find
from pipeline.vision.named.looks import PARTS, pack
from pipeline.vision.named.model import Model
from tests.evaluation.stats.learning.studies import study

DEEP = load_model(SHIPPED.parents[1] / "deep" / "model.npz")


def pool(size, looked_at):
    """The even photos show one thing, to both networks, and the name is that thing's."""
    rng, model, truth = np.random.default_rng(0), Model.load(SHIPPED), np.arange(size) % 2 == 0
    thing, name = rng.normal(size=384), unit(rng.normal(size=768))
    seen = rng.normal(size=(size, 1 + GLANCE.side**2, 384)) + truth[:, None, None] * thing
    glances = np.concatenate([*map(DEEP.glance_encoder.encode, seen.astype("f4"))])
    parts = unit(rng.normal(size=(size, 1, 768)) + rng.normal(size=(size, len(PARTS), 768)) / 2)
    looks = np.concatenate([*map(pack, parts + 0.15 * truth[:, None, None] * name)])
    rows, named = rng.permutation(size)[:looked_at], None
    if looked_at:
        found = find(model, name, looks[rows], glances[rows])
        named = Named(rows, found, looks.__getitem__, model.matcher, name)
    return np.concatenate([*describe(glances.__getitem__, size, DEEP.glance_scorer, named)]), truth


@pytest.mark.parametrize("looked_at", [120, 40, 10])
def test_the_name_ranks_photos_with_and_without_a_look(looked_at):
    features, truth = pool(120, looked_at)
    assert features["hint"][truth].min() > features["hint"][~truth].max()


@pytest.mark.parametrize(("size", "looked_at"), [(1, 0), (1, 1), (5, 5), (120, 0)])
def test_any_pool_can_be_learnt(size, looked_at):
    features, truth = pool(size, looked_at)
    assert (study(features, truth).last.label == truth).all()
