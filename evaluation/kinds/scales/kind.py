from collections.abc import Mapping
from typing import Any

from evaluation.kinds.base import VoteSource
from evaluation.kinds.comparison.choices import ComparisonChoices
from evaluation.kinds.comparison.importing.vote_pages import store_votes
from evaluation.kinds.comparison.kind import ComparisonKind
from evaluation.kinds.comparison.plan import PagesOf
from evaluation.kinds.comparison.report.kind import ComparisonReport
from evaluation.kinds.scales.findings import ScaleFindings
from evaluation.kinds.scales.forms import ScalesForm, ScalesOfPicksForm
from evaluation.kinds.scales.outputs import OUTPUTS
from evaluation.kinds.scales.plan import single_images
from evaluation.kinds.scales.vote_files import ScaleFile
from evaluation.languages.texts import english
from evaluation.models import Study
from evaluation.results import Output
from evaluation.stats.power import detectable_points
from pipeline.reporting import Report, phase


class Scales(ComparisonKind[ScaleFindings], ComparisonReport[ScaleFindings]):
    name = "scales"
    title = "Rate models on a scale"
    summary = "Raters score each model's images, one at a time."
    form, files_form = ScalesOfPicksForm, ScalesForm
    vote_layout = ScaleFile.layout
    page_size = 1
    instructions = english("scales_instructions")

    def pages_of(self, options: Mapping[str, Any], models: list[str]) -> PagesOf:
        return single_images

    def describe_power(self, choices: ComparisonChoices, votes: int, raters: int) -> str:
        models, prompts = len(choices.material.models), len(choices.material.prompts)
        points = detectable_points(
            models, prompts, votes, raters, (1, len(choices.questions[0].labels))
        )
        return f"a difference of {points:.2f} points between two models" if points else ""

    def import_votes(self, study: Study, source: VoteSource, report: Report) -> None:
        store_votes(study, ScaleFile(source, phase(report, 0, 50)), phase(report, 50, 100))

    def results(self, study: Study, *, everyone: bool = False) -> ScaleFindings:
        return ScaleFindings(study, everyone=everyone)

    def outputs(self) -> list[Output]:
        return OUTPUTS
