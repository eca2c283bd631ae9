"""The study of Berg and Berg (2009): every method's picks for a category, mixed on one page."""

from typing import Any

from evaluation.kinds.base import Drawing
from evaluation.kinds.grid.comparing import ComparingKind
from pipeline.models import Photo, Run


class Rating(ComparingKind):
    name = "rating"
    title = "Compare picks"
    summary = "Raters see every method's picks mixed on one page, and click the good ones."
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

    def photos_of(self, run: Run, choices: dict[str, Any]) -> list[Photo]:
        picks = run.clusters.filter(rank__isnull=False).select_related("photo").order_by("rank")
        return [pick.photo for pick in picks]
