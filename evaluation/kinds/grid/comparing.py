"""What the kinds that compare methods share."""

from math import ceil
from typing import Any

from evaluation.kinds.base import GridKind
from evaluation.models import Study
from evaluation.studies.arms import ArmsForm
from evaluation.studies.estimate import describe_plan
from evaluation.studies.snapshot import freeze_arms
from pipeline.models import Photo, Run


class ComparingKind(GridKind):
    """Each method's photos for a category, pooled and dealt over blind pages."""

    form = ArmsForm
    tested: int | None = None  # how many of a method's first photos the planned test is on

    def photos_of(self, run: Run, choices: dict[str, Any]) -> list[Photo]:
        """Those that a run puts into the study, best first."""
        raise NotImplementedError

    def fill(self, study: Study, choices: dict[str, Any]) -> None:
        freeze_arms(study, choices, self.photos_of)

    def estimate(self, study: Study, choices: dict[str, Any]) -> str:
        picks, sizes = [], []
        for runs in zip(*choices["arms"].values(), strict=True):
            lists = [[photo.image_id for photo in self.photos_of(run, choices)] for run in runs]
            picks.append([len(images[: self.tested]) for images in lists])
            sizes.append(len(set().union(*lists)))
        pages = sum(ceil(size / self.page_size) for size in sizes) * study.quota
        minutes = sum(sizes) * self.seconds_per_photo * study.quota / 60
        return describe_plan(picks, study.quota, pages, minutes)
