"""The stages that choose which photos get a look, round by round, and look at them.

The choice never depends on which looks happen to be cached, so a seed always gives the same picks.
"""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pipeline.cache import measuring
from pipeline.errors import UserError
from pipeline.jobs.stages import Claim, Stage, outputs
from pipeline.methods.deep import model as deep
from pipeline.methods.deep.descriptors import descriptor_loader, record_loader
from pipeline.methods.deep.shortlist import NO_PHOTOS
from pipeline.methods.named.looks import LOOK, LOOKS_A_CHUNK, network
from pipeline.methods.named.model import model_of
from pipeline.models import Run
from pipeline.vision.deep.arrays import Array, Rows
from pipeline.vision.named.words import embed_name

if TYPE_CHECKING:
    from pipeline.vision.deep.picking import Load

ROUNDS = 4
LOOKS_IN_MEMORY = 200


class Survey:
    """A run's pool, and what the looks of its first `rounds` rounds say about it."""

    def __init__(self, run: Run, rounds: int) -> None:
        self.run = run
        # In an order of their own, so that other categories of these photos draw the same ones.
        pool = list(run.pool().order_by("image__sha256").values_list("id", "image"))
        if not pool:
            raise UserError(NO_PHOTOS)
        self.photos, self.images = np.array(pool).T
        # Photos may have been deleted or set aside since they were chosen.
        chosen = chosen_images(run, rounds - 1) if rounds else []
        self.rows: Rows = np.flatnonzero(np.isin(self.images, chosen))

    @cached_property
    def glances(self) -> "Load":
        encoder = deep.model_of(self.run.version).glance_encoder
        return descriptor_loader(self.run, encoder, self.images)

    @cached_property
    def name(self) -> Array:
        return embed_name(network(), self.run.inputs["words"])

    @cached_property
    def found(self) -> NDArray[np.void]:
        from pipeline.vision.deep.picking import batches
        from pipeline.vision.named.finding import find
        from pipeline.vision.named.looks import RECORD

        if not len(self.rows):
            raise UserError("Photos were deleted during the run; launch a new one.")
        model, looks = model_of(self.run), record_loader(LOOK.key, RECORD, self.images)
        some = batches(self.rows, LOOKS_IN_MEMORY)
        return np.concatenate([find(model, self.name, looks(r), self.glances(r)) for r in some])

    def guesses(self) -> Array:
        from pipeline.vision.named.cascade import guess

        return guess(self.glances, len(self.images), self.rows, self.found)


def choose(number: int, claim: Claim[Run]) -> bytes:
    """The ids of the images that have a look after this round."""
    from pipeline.vision.named import cascade

    run, survey = claim.job, Survey(claim.job, rounds=number)
    size, rows = len(survey.images), survey.rows
    looks = run.parameters["looks"] or cascade.usual_looks(size, run.parameters["picks"])
    count = cascade.look_counts(size, looks, ROUNDS)[number]
    if not len(rows):
        rows = cascade.draw(size, count, run.seed)
    elif count > len(rows):
        rows = cascade.widen(survey.guesses(), rows, count)
    return survey.images[rows].astype("<i8").tobytes()


CHOICES = [Stage(f"Choice {number + 1}", partial(choose, number)) for number in range(ROUNDS)]


def chosen_images(run: Run, number: int) -> list[int]:
    [output] = outputs(run, CHOICES[number])
    return np.frombuffer(output, "<i8").tolist()


def round_stages() -> Iterator[Stage[Run]]:
    for number, choice in enumerate(CHOICES):
        images = partial(chosen_images, number=number)
        yield choice
        yield measuring(f"Look {number + 1}", lambda run: LOOK, images, LOOKS_A_CHUNK)
