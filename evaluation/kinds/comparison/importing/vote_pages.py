"""Storing imported votes on models as pages, each of which holds many of one rater's votes."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from django.utils import timezone

from evaluation.kinds.comparison.choices import Design
from evaluation.kinds.comparison.importing.vote_files import VoteFile
from evaluation.kinds.comparison.questions import Question
from evaluation.models import Arm, Assignment, Item, Pick, Rater, Study, StudyCategory, Task
from evaluation.results.columns import integer_columns
from evaluation.stats.clicks import Floats, Indices
from evaluation.studies.saving import ROWS_AT_ONCE, insert_all, save_all
from evaluation.studies.snapshot import colour_slots
from pipeline.reporting import Report, phase

VOTES_A_PAGE = 100


class Merged(NamedTuple):
    """A row for each time that a rater saw a pair or an image, by rater and then as in the file."""

    rater: Indices
    item_id: Indices  # (rows, images)
    figures: Floats  # (rows, questions), of the first image; NaN where it was not asked


def store_votes(study: Study, votes: VoteFile, report: Report) -> None:
    study.options = {
        "questions": [asdict(Question(name, name)) for name in votes.questions.names],
        "votes": None,
        "ties": False,
        "design": str(Design.EVERY_PAIR),
        "ours": "",
        "mixed_pages": True,  # so a page has no category of its own
        **votes.options,
    }
    item_id = store_material(study, votes, phase(report, 0, 70))
    store_pages(study, votes, merge_questions(votes, item_id), phase(report, 70, 100))


def store_material(study: Study, votes: VoteFile, report: Report) -> Indices:
    """Give the ids of each vote's items, of which a model has one a prompt, or one an image."""
    models = votes.models.names
    slots = colour_slots(models)
    arms = save_all(Arm(study=study, label=label, slot=slots[label]) for label in models)
    prompts = ((one.name, one.text, one.group) for one in votes.prompts)
    insert_all(StudyCategory(study=study), ["name", "description", "group"], prompts)
    categories = list(study.categories.values_list("pk", flat=True))

    shape = len(categories), len(models), len(votes.images.names) + 1
    image = np.asarray(votes.image) + 1 if votes.has_images else 0
    keys = np.repeat(votes.prompt, len(votes.sides)), np.asarray(votes.model), image
    distinct, item = np.unique(np.ravel_multi_index(keys, shape), return_inverse=True)
    prompt, model, image = np.unravel_index(distinct, shape)

    def name(model: int, image: int) -> str:
        label, file = models[model], votes.images.names[image - 1] if image else ""
        return file if file.startswith(f"{label}/") else f"{label}/{file}" if file else label

    rows = plain_rows(phase(report, 0, 50), prompt, model, image)
    insert_all(Item(), ["category", "name"], ((categories[p], name(m, i)) for p, m, i in rows))
    [ids] = integer_columns(study.items, "pk")
    picks = plain_rows(phase(report, 50, 100), np.take(arms, model), ids)
    insert_all(Pick(), ["arm", "item"], picks)
    return ids[item].reshape(-1, len(votes.sides))


def plain_rows(report: Report, *columns: Indices) -> Iterator[tuple[int, ...]]:
    size, total = 20 * ROWS_AT_ONCE, len(columns[0])
    for start in range(0, total, size):
        report(start, total)
        yield from zip(*(each[start : start + size].tolist() for each in columns), strict=True)


def merge_questions(votes: VoteFile, item_id: Indices) -> Merged:
    """A rater's nth answers to each question on the same images share a row."""
    rater, question = np.asarray(votes.rater), np.asarray(votes.question)
    order = np.lexsort((question, *item_id.T, rater))
    new_images = np.diff(rater[order], prepend=-1) != 0
    for column in item_id.T:
        new_images |= np.diff(column[order], prepend=-1) != 0
    new_question = new_images | (np.diff(question[order], prepend=-1) != 0)
    place = np.arange(len(order))
    meeting = place - np.maximum.accumulate(place * new_question)
    row = np.empty_like(place)
    row[order] = np.maximum.accumulate(place * new_images) + meeting
    _, first, row = np.unique(row, return_index=True, return_inverse=True)
    figures = np.full((len(first), len(votes.questions.names)), np.nan)
    figures[row, question] = votes.figure
    in_turn = np.lexsort((first, rater[first]))
    return Merged(rater[first[in_turn]], item_id[first[in_turn]], figures[in_turn])


def store_pages(study: Study, votes: VoteFile, merged: Merged, report: Report) -> None:
    """Everybody's nth page has one task. Its items and category say nothing of the page's."""
    raters = save_all(Rater(study=study, pseudonym=name) for name in votes.raters.names)
    ends = np.bincount(merged.rater).cumsum().tolist()
    pages = [
        (rater, number, slice(start, min(start + VOTES_A_PAGE, end)))
        for rater, begin, end in zip(raters, [0, *ends], ends, strict=False)
        for number, start in enumerate(range(begin, end, VOTES_A_PAGE), 1)
    ]
    taken, category = Counter(number for _, number, _ in pages), study.categories.all()[0]
    tasks = save_all(
        Task(study=study, category=category, items=[], quota=count, taken=count)
        for count in taken.values()
    )
    study.quota = 1

    def rows() -> Iterator[tuple[int, int, int, str, str]]:
        for done, (rater, number, part) in enumerate(pages):
            if done % ROWS_AT_ONCE == 0:
                report(done, len(pages))
            order = json.dumps(merged.item_id[part].ravel().tolist())
            yield rater, tasks[number - 1], number, order, answer(merged, part)

    example = Assignment(study=study, submitted=timezone.now())
    insert_all(example, ["rater", "task", "number", "order", "answer"], rows())


def answer(merged: Merged, part: slice) -> str:
    figures = merged.figures[part]
    if merged.item_id.shape[1] == 2:
        figures = np.hstack([figures, 1 - figures]).reshape(-1, figures.shape[1])
    # Whole numbers are the quicker to read back.
    return (
        json.dumps(figures.tolist()).replace("NaN", "null").replace(".0,", ",").replace(".0]", "]")
    )
