"""The stages that choose which photos get a look, round by round, and which a close look.

The choice never depends on which looks happen to be cached, so a seed always gives the same picks.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from pipeline.cache import measuring
from pipeline.jobs.progress import ROUND
from pipeline.jobs.stages import Claim, Stage, outputs
from pipeline.methods.deep.descriptors import close_look
from pipeline.methods.named.looks import LOOK, LOOKS_A_CHUNK
from pipeline.methods.named.survey import Survey
from pipeline.models import Run

ROUNDS = 4
IDS = np.dtype("<i8")  # each choice returns those of images


def choose(number: int, claim: Claim[Run]) -> bytes:
    """All that have a look after this round."""
    from pipeline.vision.named import cascade

    run = claim.job
    survey = Survey(run, chosen(CHOICES[number - 1], run) if number else [])
    size, rows = len(survey.images), survey.rows
    looks = run.parameters["looks"] or cascade.usual_looks(size, run.parameters["picks"])
    count = cascade.look_counts(size, looks, ROUNDS)[number]
    if count > len(rows):
        rows = survey.next_round(rows, count, run.seed)
    return survey.images[rows].astype(IDS).tobytes()


def choose_shortlist(claim: Claim[Run]) -> bytes:
    from pipeline.vision.deep.picking import embeddings, pick_varied
    from pipeline.vision.named.picking import candidates, score_looks

    survey = last_survey(claim.job)
    load, best = survey.glances_of_looked_at, candidates(survey.found)
    if len(best):
        count = max(40, 4 * claim.job.parameters["picks"])
        best = pick_varied(score_looks(load, survey.found), best, embeddings(load, best), count, 0)
    return survey.images[survey.rows[best]].astype(IDS).tobytes()


CHOICES = [
    Stage(f"Compare with the words{ROUND}{n + 1}", partial(choose, n)) for n in range(ROUNDS)
]
SHORTLIST = Stage("Best so far", choose_shortlist)


def chosen(stage: Stage[Run], run: Run) -> list[int]:
    [output] = outputs(run, stage)
    return np.frombuffer(output, IDS).tolist()


def last_survey(run: Run) -> Survey:
    return Survey(run, chosen(CHOICES[-1], run))


def looking_stages() -> Iterator[Stage[Run]]:
    for choice in CHOICES:
        yield choice
        yield measuring(choice.name, lambda run: LOOK, partial(chosen, choice), LOOKS_A_CHUNK)
    yield SHORTLIST
    yield measuring("Close look", close_look, partial(chosen, SHORTLIST), per_chunk=20)
