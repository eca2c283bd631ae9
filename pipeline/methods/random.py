"""`random`: Berg and Berg's baseline, photos drawn from the pool by chance."""

import numpy as np
from django import forms

from pipeline.methods.base import Group, Method, Selection, selecting
from pipeline.models import Run

RANKED = 100  # as deep as a ranking study looks


class Parameters(forms.Form):
    picks = forms.IntegerField(initial=10, min_value=1, max_value=RANKED)


def draw(run: Run) -> Selection:
    pool = list(run.pool().values_list("id", flat=True))
    ranking = np.random.default_rng(run.seed).permutation(pool)[:RANKED].tolist()
    return Selection(ranking, [Group(photo) for photo in ranking[: run.parameters["picks"]]])


METHOD = Method(
    name="random",
    summary="Photos drawn by chance: the baseline that any method should beat. Instant.",
    stages=[selecting("Draw", draw)],
    parameters=Parameters,
    colour=2,
    default=True,
)
