from collections.abc import Mapping
from itertools import cycle, islice
from math import comb
from typing import Any

from django.http import HttpRequest

from evaluation.kinds.base import VoteSource
from evaluation.kinds.comparison.choices import ComparisonChoices, Design
from evaluation.kinds.comparison.importing.vote_pages import store_votes
from evaluation.kinds.comparison.kind import ComparisonKind
from evaluation.kinds.comparison.plan import Pages, PagesOf, Samples, page_limit
from evaluation.kinds.comparison.report.kind import ComparisonReport
from evaluation.kinds.pairs import choosing
from evaluation.kinds.pairs.findings import PairFindings
from evaluation.kinds.pairs.forms import PairsForm, PairsOfPicksForm
from evaluation.kinds.pairs.matrix import matrix
from evaluation.kinds.pairs.outputs import OUTPUTS
from evaluation.kinds.pairs.plan import Pairings
from evaluation.kinds.pairs.vote_files import PairFile
from evaluation.languages.texts import english
from evaluation.models import Assignment, Rater, Study
from evaluation.results import Output
from evaluation.stats.power import detectable_win_rate
from pipeline.reporting import Report, phase


class Pairs(ComparisonKind[PairFindings], ComparisonReport[PairFindings]):
    name = "pairs"
    title = "Compare models side by side"
    summary = "Raters see two models' images for one prompt, and choose the better."
    form, files_form = PairsOfPicksForm, PairsForm
    vote_layout = PairFile.layout
    results_template = "evaluation/kinds/pairs/results.html"
    page_size = 2
    instructions = english("pairs_instructions")

    habit_chances = {"left": 0.5, "right": 0.5}

    def pages_of(self, options: Mapping[str, Any], models: list[str]) -> PagesOf:
        return Pairings(options, models)

    def size(self, study: Study, choices: ComparisonChoices) -> tuple[int, int]:
        pages, quota = super().size(study, choices)
        if pages and choices.design == Design.CHOSEN:  # every vote has a pair chosen for it alone
            return page_limit(choices.votes or choosing.default_votes(choices, quota), 1), 1
        return pages, quota

    def pages(self, study: Study, prompts: Mapping[int, Samples], limit: int) -> Pages:
        pages = super().pages(study, prompts, limit)
        return islice(cycle(pages), limit) if choosing.is_chosen(study) else pages

    def describe_power(self, choices: ComparisonChoices, votes: int, raters: int) -> str:
        models, prompts = len(choices.material.models), len(choices.material.prompts)
        pairs = models - 1 if choices.design == Design.OURS else comb(models, 2)
        rate = detectable_win_rate(models, prompts, votes, raters, pairs)
        return f"a model that wins {rate:.0%} of its pairs against another" if rate else ""

    def sitting(self, study: Study, choices: ComparisonChoices) -> int | None:
        sitting = super().sitting(study, choices)
        if choices.design != Design.CHOSEN or study.pages_per_rater:
            return sitting
        # Its quota is 1, which would let one rater do everything.
        share = -(-self.size(study, choices)[0] // study.quota)
        return min(share, sitting or share)

    def prepare(self, rater: Rater, task_id: int) -> None:
        if choosing.is_chosen(rater.study):
            choosing.choose(rater, task_id)

    def after_answer(self, assignment: Assignment) -> None:
        if choosing.is_chosen(assignment.rater.study):
            choosing.after_answer(assignment)

    def copy(self, original: Study, study: Study) -> None:
        choosing.forget(study)

    def import_votes(self, study: Study, source: VoteSource, report: Report) -> None:
        store_votes(study, PairFile(source, phase(report, 0, 50)), phase(report, 50, 100))

    def results(self, study: Study, *, everyone: bool = False) -> PairFindings:
        return PairFindings(study, everyone=everyone)

    def results_context(self, request: HttpRequest, results: PairFindings) -> dict[str, Any]:
        context = super().results_context(request, results)
        sides = list(zip(results.questions, results.sides, strict=True))
        return context | {"matrix": matrix(results, context["question"]), "sides": sides}

    def outputs(self) -> list[Output]:
        return OUTPUTS
