"""What the kinds that compare methods on a grid share."""

from itertools import combinations
from math import ceil
from statistics import harmonic_mean

from evaluation.kinds.base import C
from evaluation.kinds.grid.kind import GridKind
from evaluation.models import Study
from evaluation.stats.power import detectable_difference
from evaluation.studies.arms import ArmPhotos
from evaluation.studies.estimate import describe_work
from evaluation.studies.snapshot import copy_arms


class ComparingKind(GridKind[C]):
    """Each method's photos for a category, pooled and spread over blind pages."""

    tested: int | None = None  # how many of a method's first photos the planned test is on

    def arm_photos(self, choices: C) -> ArmPhotos:
        """The arms, and which photos each of their runs puts into the study."""
        raise NotImplementedError

    def fill(self, study: Study, choices: C) -> None:
        copy_arms(study, self.arm_photos(choices))

    def estimate(self, study: Study, choices: C) -> str:
        tested, sizes = [], []
        for _, lists in self.arm_photos(choices).by_category():
            tested.append([len(photos[: self.tested]) for photos in lists])
            sizes.append(len({photo.image_id for photos in lists for photo in photos}))
        pages = sum(ceil(size / self.page_size) for size in sizes) * study.quota
        work = describe_work(pages, sum(sizes) * self.seconds_per_photo * study.quota)
        return f"{work} {describe_power(tested, study.quota)}".strip()


def describe_power(picks: list[list[int]], raters: int) -> str:
    """`picks` counts each arm's photos in each category, and `raters` see each photo."""
    pairs = list(combinations(picks[0], 2)) if picks else []
    if not pairs:
        return ""
    # Shared picks cancel out of a difference, so leaving them out of account errs on the safe side.
    sizes = sorted(harmonic_mean([count or 1 for count in arm]) for arm in zip(*picks, strict=True))
    difference = detectable_difference(len(picks), (sizes[0], sizes[1]), raters, len(pairs))
    if difference is None:
        return "That is too small to tell methods apart; add categories, picks or raters."
    return (
        "It is likely (four times in five) to detect a difference in click rate of "
        f"{100 * difference:.0f} percentage points or more. More categories or picks lower that."
    )
