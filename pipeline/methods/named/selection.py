"""The last stage of `named`: pick among the photos that show the name, or say that none does."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pipeline.methods.base import Selection
from pipeline.methods.deep import model as deep
from pipeline.methods.deep.descriptors import descriptor_loader
from pipeline.methods.deep.selection import pick, selection_of
from pipeline.methods.named.model import model_of
from pipeline.methods.named.rounds import SHORTLIST, chosen, last_survey
from pipeline.methods.named.survey import Survey
from pipeline.models import Layout, Run
from pipeline.vision.named.words import SURE
from pipeline.wording import counted, quoted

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
    is_doubtful = np.isin(
        picks, rows[picking.doubtful(found["log_odds"], looked_at.photos["sense"])]
    )
    picks = picks[np.argsort(is_doubtful, kind="stable")]

    kept = rows[picking.candidates(found)]
    order = np.lexsort([-pool.scores, ~np.isin(np.arange(len(survey.photos)), kept)])
    notes = list(explain(survey, len(picks), int(is_doubtful.sum())))
    selection = selection_of(pool, survey.glances, survey.photos, order, kept, picks, notes)
    dropped = survey.photos[np.setdiff1d(rows, kept)].tolist()
    return replace(
        selection,
        fates={**selection.fates, **dict.fromkeys(dropped, Layout.Fate.DROPPED)},
        details={**selection.details, "looks": len(rows)},
    )


def explain(survey: Survey, picks: int, doubtful: int) -> Iterator[str]:
    run, odds = survey.run, survey.found["log_odds"]
    words = quoted(run.inputs["words"])
    among = "" if len(odds) == len(survey.photos) else f" of the {len(odds):,} likeliest"
    if not picks:
        yield f"No photo{among} seems to show {words}, so there are no picks. {advice(survey)}"
    elif odds.max() < SURE:
        yield f"No photo{among} clearly shows {words}, so the picks are doubtful. {advice(survey)}"
    else:
        if doubtful:
            last = f"{doubtful} picks" if doubtful > 1 else "pick"
            yield f"The run's last {last} may show something other than {words}."
        if picks < min(run.parameters["picks"], len(survey.photos)):
            yield f"No other photo{among} seems to show {words}, hence {counted(picks, 'pick')}."


def advice(survey: Survey) -> str:
    run = survey.run
    is_vague = model_of(run).matcher.vagueness(survey.name) > VAGUE
    cause = "The words may mean nothing to the model. " if is_vague else ""
    if run.inputs["words"] == run.category.description.strip():
        return f"{cause}Make the description say what photos should show, or clear it."
    return f"{cause}Name or describe the category in plain words, or run deep, which needs no name."
