from functools import partial
from typing import Any

from django.http import HttpRequest

from evaluation.kinds.grid.comparing import ComparingKind
from evaluation.kinds.grid.results import GridResults
from evaluation.kinds.ranking import page, report
from evaluation.kinds.ranking.forms import RankingChoices, RankingForm
from evaluation.kinds.ranking.precision import CUTOFFS, Precision
from evaluation.languages.texts import english
from evaluation.models import Study
from evaluation.results import Output
from evaluation.results.findings import Verdict
from evaluation.studies.arms import ArmPhotos, top_of


class Ranking(ComparingKind[RankingChoices]):
    name = "ranking"
    title = "Compare rankings"
    summary = "Raters judge the top of each method's ranking, for its precision at 10 to 100."
    form = RankingForm
    defaults = {"quota": 5}  # It shows ten times as many photos as a study of picks.
    page_size = 60
    tested = CUTOFFS[0]
    instructions = english("ranking_instructions")
    results_template = "evaluation/kinds/ranking/results.html"

    def choices(self, cleaned: dict[str, Any]) -> RankingChoices:
        return RankingChoices(cleaned["arms"], cleaned["depth"], cleaned["groups"])

    def arm_photos(self, choices: RankingChoices) -> ArmPhotos:
        return ArmPhotos(choices.arms, partial(top_of, depth=choices.depth))

    def fill(self, study: Study, choices: RankingChoices) -> None:
        study.options["depth"] = choices.depth
        super().fill(study, choices)
        for name, group in choices.groups.items():
            study.categories.filter(name=name).update(group=group)

    def verdict(self, results: GridResults) -> Verdict:
        return Precision(results).overall.verdict

    def results_context(self, request: HttpRequest, results: GridResults) -> dict[str, Any]:
        return page.context(results, request.GET.get("page"))

    def outputs(self) -> list[Output]:
        return report.OUTPUTS

    def describe(self, results: GridResults) -> str:
        return report.analysis(results)
