"""The stage that scores the whole pool from the glance, and chooses what gets a close look."""

from typing import TYPE_CHECKING

import numpy as np

from pipeline.errors import UserError
from pipeline.jobs.stages import Claim, Stage, outputs
from pipeline.methods.deep.descriptors import descriptor_loader
from pipeline.methods.deep.model import model_of
from pipeline.models import Run

if TYPE_CHECKING:
    from pipeline.vision.deep.shortlist import Shortlist

NO_PHOTOS = "None of the pool's photos can be read any more; add some and run again."


def pool_images(run: Run) -> list[int]:
    return list(run.pool().order_by("position", "id").values_list("image", flat=True))


def make_shortlist(claim: Claim[Run]) -> bytes:
    from pipeline.vision.deep import picking
    from pipeline.vision.deep.shortlist import Shortlist

    run = claim.job
    images = np.array(pool_images(run), int)
    if not len(images):
        raise UserError(NO_PHOTOS)
    model, given = model_of(run.version), run.parameters
    load = descriptor_loader(run, model.glance_encoder, images)
    pool = picking.score_pool(load, len(images), model.glance_scorer, run.seed)
    count = given["shortlist"] or picking.shortlist_size(len(images), given["picks"])
    rows = picking.shortlist(pool, load, max(count, given["picks"]))
    return Shortlist(images, pool, rows).to_bytes()


SHORTLIST = Stage("Shortlist", make_shortlist)


def shortlist_of(run: Run) -> "Shortlist":
    from pipeline.vision.deep.shortlist import Shortlist

    [output] = outputs(run, SHORTLIST)
    return Shortlist.from_bytes(output)


def shortlisted_images(run: Run) -> list[int]:
    shortlist = shortlist_of(run)
    return shortlist.images[shortlist.rows].tolist()
