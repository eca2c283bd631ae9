"""The last stage of `named`: pick among the photos that show the name, or say that none does."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from django.utils.text import Truncator

from pipeline.methods.base import Selection
from pipeline.methods.deep import model as deep
from pipeline.methods.deep.descriptors import descriptor_loader
from pipeline.methods.deep.selection import pick, selection_of
from pipeline.methods.named.model import model_of
from pipeline.methods.named.rounds import SHORTLIST, chosen, last_survey
from pipeline.methods.named.survey import Survey
from pipeline.models import Layout, Run
from pipeline.vision.deep.arrays import Rows
from pipeline.wording import counted

ADVICE = "Name or describe the category in plain words, or run deep, which needs no name."
VAGUE = 1.5  # see `Matcher.vagueness`


def select(run: Run) -> Selection:
    from pipeline.vision.named import picking

    survey = last_survey(run)
    rows, found = survey.rows, survey.found
    shortlist = np.flatnonzero(np.isin(survey.images[rows], chosen(SHORTLIST, run)))
    if len(shortlist):
        up_close = descriptor_loader(run, deep.model_of(run.version).close_encoder, survey.images)
        found = picking.revise(found, shortlist, survey.find(rows[shortlist], up_close))
    looked_at = picking.score_looks(survey.glances_of_looked_at, found)
    pool = picking.extend(looked_at, rows, survey.glances, survey.guesses())
    picks = pick(run, pool, survey.glances, rows[shortlist]) if len(shortlist) else shortlist

    kept = rows[picking.candidates(found)]
    order = np.lexsort([-pool.scores, ~np.isin(np.arange(len(survey.photos)), kept)])
    notes = list(explain(survey, picks))
    selection = selection_of(pool, survey.glances, survey.photos, order, kept, picks, notes)
    dropped = survey.photos[np.setdiff1d(rows, kept)].tolist()
    return replace(
        selection,
        fates={**selection.fates, **dict.fromkeys(dropped, Layout.Fate.DROPPED)},
        details={**selection.details, "looks": len(rows)},
    )


def explain(survey: Survey, picks: Rows) -> Iterator[str]:
    from pipeline.vision.named.picking import LIKELY, SURE

    run, odds = survey.run, survey.found["log_odds"]
    words = f"“{Truncator(run.inputs['words']).chars(80)}”"
    among = "" if len(odds) == len(survey.photos) else f" of the {len(odds):,} likeliest"
    is_vague = model_of(run).matcher.vagueness(survey.name) > VAGUE
    cause = "It may mean nothing to the model. " if is_vague else ""
    if not len(picks):
        yield f"No photo{among} seems to show {words}, so there are no picks. {cause}{ADVICE}"
    elif odds.max() < SURE:
        yield f"No photo{among} clearly shows {words}, so the picks are doubtful. {cause}{ADVICE}"
    else:
        if len(picks) < min(run.parameters["picks"], len(survey.photos)):
            yield f"Only {counted(len(picks), 'photo')}{among} may show {words}."
        if doubtful := int((odds[np.isin(survey.rows, picks)] < LIKELY).sum()):
            yield f"Few photos clearly show {words}, so {counted(doubtful, 'pick')} may not."
