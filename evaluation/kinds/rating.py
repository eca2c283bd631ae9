"""The study of Berg and Berg (2009): every method's picks for a category, mixed on one page."""

from math import ceil
from typing import Any

from evaluation.arms import ArmsForm
from evaluation.freezing import freeze_arms
from evaluation.kinds.base import Drawing, GridKind
from evaluation.models import Study
from pipeline.models import Photo, Run


class Rating(GridKind):
    name = "rating"
    title = "Compare picks"
    summary = "Raters see every method's picks mixed on one page, and click the good ones."
    form = ArmsForm
    page_size = 120
    instructions = (
        "Click on all images that show good representative examples of the category "
        "“{category}”. The {category} should be:\n"
        "- Large (covering at least ¼ of the picture)\n"
        "- Easily identified\n"
        "- Near the centre of the photo"
    )
    examples = (
        Drawing("large", True, "Large, clear and central."),
        Drawing("small", False, "Too small."),
        Drawing("hidden", False, "Hard to identify."),
        Drawing("edge", False, "Far from the centre."),
    )
    practice = (
        Drawing("distant", False, "This house is too small."),
        Drawing("cottage", True, "This house is large, clear and central."),
        Drawing("other", False, "This is a boat, not a house."),
        Drawing("corner", False, "This house is far from the centre."),
        Drawing("tree", False, "This is a tree, not a house."),
        Drawing("tall", True, "This house is large, clear and central."),
    )

    def fill(self, study: Study, choices: dict[str, Any]) -> None:
        freeze_arms(study, choices, self.photos_of)

    def estimate(self, study: Study, choices: dict[str, Any]) -> str:
        from evaluation.power import describe_plan  # it loads SciPy

        picks = [
            {
                label: {photo.image_id for photo in self.photos_of(run)}
                for label, run in zip(choices["arms"], runs, strict=True)
            }
            for runs in zip(*choices["arms"].values(), strict=True)
        ]
        sizes = [len(set().union(*category.values())) for category in picks]
        pages = sum(ceil(size / (self.page_size or size)) for size in sizes) * study.quota
        minutes = sum(sizes) * self.seconds_per_photo * study.quota / 60
        return describe_plan(picks, study.quota, pages, minutes)

    def photos_of(self, run: Run) -> list[Photo]:
        picks = run.clusters.filter(rank__isnull=False).select_related("photo").order_by("rank")
        return [pick.photo for pick in picks]
