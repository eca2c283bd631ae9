from typing import Any

from django.http import HttpRequest

from evaluation.kinds.base import BuiltInExample, VoteSource
from evaluation.kinds.grid.comparing import ComparingKind
from evaluation.kinds.grid.findings import Findings
from evaluation.kinds.grid.results import GridResults
from evaluation.kinds.rating import charts, latex, page
from evaluation.kinds.rating.vote_files import LAYOUT, read_votes
from evaluation.kinds.rating.vote_pages import store_votes
from evaluation.languages.texts import english
from evaluation.models import Study
from evaluation.results import Output
from evaluation.results.findings import Verdict
from evaluation.studies.arms import ArmPhotos, Arms, picks_of
from evaluation.studies.arms_form import ArmsForm
from pipeline.reporting import Report, phase


class Rating(ComparingKind[Arms]):
    name = "rating"
    title = "Compare picks"
    summary = "Raters see every method's picks mixed on one page, and click the good ones."
    form = ArmsForm
    results_template = "evaluation/kinds/rating/results.html"
    page_size = 120
    vote_layout = LAYOUT
    instructions = english("rating_instructions")
    examples = (
        BuiltInExample("large", True, "large_clear_central"),
        BuiltInExample("small", False, "too_small"),
        BuiltInExample("hidden", False, "hard_to_identify"),
        BuiltInExample("edge", False, "off_centre"),
    )
    practice = (
        BuiltInExample("distant", False, "house_is_small"),
        BuiltInExample("cottage", True, "house_is_good"),
        BuiltInExample("other", False, "is_boat"),
        BuiltInExample("corner", False, "house_is_off_centre"),
        BuiltInExample("tree", False, "is_tree"),
        BuiltInExample("tall", True, "house_is_good"),
    )

    def choices(self, cleaned: dict[str, Any]) -> Arms:
        return cleaned["arms"]

    def arm_photos(self, choices: Arms) -> ArmPhotos:
        return ArmPhotos(choices, picks_of)

    def import_votes(self, study: Study, source: VoteSource, report: Report) -> None:
        votes = read_votes(source, phase(report, 0, 80))
        store_votes(study, votes, phase(report, 80, 100))

    def verdict(self, results: GridResults) -> Verdict:
        return Findings(results).verdict

    def results_context(self, request: HttpRequest, results: GridResults) -> dict[str, Any]:
        return page.context(results, request.GET.get("page"))

    def outputs(self) -> list[Output]:
        drawn = [charts.OVERALL, charts.SCORES, charts.DIFFERENCES, charts.POSITIONS]
        return [*super().outputs(), *drawn, latex.TABLES]
