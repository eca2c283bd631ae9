"""A comparison's own sentences in the paragraph on how it was run."""

from collections.abc import Iterator

import numpy as np

from evaluation.kinds.comparison.questions import Question
from evaluation.kinds.comparison.report.findings import Findings
from evaluation.kinds.comparison.report.verdict import in_full
from evaluation.kinds.comparison.viewer.addresses import shows_reference
from evaluation.kinds.comparison.viewer.kind import SHOWN
from evaluation.languages.words import quotable_words_of
from evaluation.models import Item
from evaluation.results.description import method, stopping_rule
from evaluation.results.figures import in_words
from pipeline.wording import counted, listed

INTERVALS = (
    "Intervals (95%) and tests allow for the sampling of prompts and of raters by two-way "
    "clustering. Within each question, the differences between {} are corrected by Holm's method, "
    "and a model leads only if it is clearly above every other. Results by group or by prompt are "
    "exploratory."
)


def material(findings: Findings) -> Iterator[str]:
    study, arms = findings.study, findings.arms
    prompts = f" on {counted(len(findings.prompt_names), 'prompt')}" if findings.has_prompts else ""
    if prompts and findings.groups:
        prompts += f" in {counted(len(findings.groups), 'group')}"
    models = f"{counted(len(arms), 'model')} ({listed([*map(method, arms)])})"
    yield f"The study “{study}” compared {models}{prompts}."
    if study.imported:
        if len(findings.questions) > 1:
            yield f"Its questions were {listed([f'“{one.name}”' for one in findings.questions])}."
        return
    yield from images(findings)
    if 0 < findings.voted_prompts < len(findings.prompt_names):
        yield f"Of the prompts, {findings.voted_prompts:,} got votes."
    yield findings.design
    pages = counted(study.tasks.exclude(quota=0).count(), "page")
    yield f"The plan had {pages}, for {counted(study.quota, 'rater')} each."
    asked = (question.worded(quotable_words_of(study)) for question in findings.questions)
    yield f"Raters were asked: {'; '.join(map(wording, asked))}."
    yield SHOWN


def images(findings: Findings) -> Iterator[str]:
    items, (item, arm), models = findings.study.items, findings.picks, len(findings.arms)
    size = len(findings.prompt_names) * models
    samples = np.bincount(findings.category[item] * models + arm, minlength=size)
    if samples.max(initial=0) > 1:
        yield f"A model had up to {samples.max():,} samples of a prompt."
    if lacking := int((samples.reshape(-1, models) == 0).any(axis=1).sum()):
        yield f"On {counted(lacking, 'prompt')}, at least one model had no image."
    references = items.filter(role=Item.Role.REFERENCE, withdrawn=False).count()
    if references and shows_reference(findings.study):
        yield f"{counted(references, 'prompt')} had a reference image, which raters were shown."
    if withdrawn := items.filter(withdrawn=True, role="").count():
        yield f"Before the study opened, an admin withdrew {counted(withdrawn, 'image')}."


def wording(question: Question) -> str:
    facts = [f"“{question.name}”"]
    if question.hides_prompt:
        facts.append("asked before any prompt was shown")
    if question.labels:
        points = (f"{at} {label}".strip() for at, label in enumerate(question.labels, 1))
        facts.append(f"on the scale {', '.join(points)}")
    return f"“{question.text}” ({', '.join(facts)})"


def analysis(findings: Findings) -> Iterator[str]:
    votes = findings.votes
    if not len(votes.question):
        return
    yield f"The analysis uses {counted(len(votes.question), findings.vote)}."
    if votes.unseen and not findings.study.imported:
        yield f"It leaves out {counted(votes.unseen, 'page')} on which an image failed to load."
    yield findings.scoring
    ours = "" if findings.ours is None else f"“{findings.arms[findings.ours]}” and each other model"
    yield INTERVALS.format(ours or "each two models")
    if rule := stopping_rule(findings):
        yield rule
    agreements = zip(findings.questions, findings.agreements, strict=True)
    if alphas := [f"{in_words(one.alpha)} on “{q.name}”" for q, one in agreements if one.alpha]:
        yield f"Krippendorff's α was {listed(alphas)}."
    yield from (in_full(findings, board) for board in findings.boards)
    yield from findings.remarks
