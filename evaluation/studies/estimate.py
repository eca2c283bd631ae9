"""What a study will take and what it can show, said before anyone is paid."""

from itertools import combinations
from statistics import harmonic_mean

from django.template.defaultfilters import pluralize

from evaluation.stats.power import detectable_difference


def describe_plan(picks: list[list[int]], raters: int, pages: int, minutes: float) -> str:
    """`picks` counts each arm's photos in each category, and `raters` see each photo.

    `pages` and `minutes` are the totals over everyone.
    """
    time = f"{max(1, round(minutes)):,}"
    work = f"Raters will answer {pages:,} page{pluralize(pages)}, about {time} min of work in all."
    pairs = list(combinations(picks[0], 2)) if picks else []
    if not pairs:
        return work
    # Shared picks cancel out of a difference, so leaving them out of account errs on the safe side.
    sizes = sorted(harmonic_mean([count or 1 for count in arm]) for arm in zip(*picks, strict=True))
    difference = detectable_difference(len(picks), (sizes[0], sizes[1]), raters, len(pairs))
    if difference is None:
        return f"{work} That is too small to tell methods apart; add categories, picks or raters."
    return (
        f"{work} It is likely (four times in five) to detect a difference in click rate of "
        f"{100 * difference:.0f} percentage points or more. More categories or picks lower that."
    )
