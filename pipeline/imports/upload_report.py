"""What an upload of picks added, replaced and left out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pipeline.models import Category, Run
from pipeline.wording import MOST_NAMED, counted, listed


def added_report(runs: Sequence[Run], replaced: Sequence[Run], most_picks: int) -> Iterator[str]:
    by_method = defaultdict(list)
    for run in runs:
        by_method[run.method].append(run)
    for method, own in by_method.items():
        ranked = sum(run.counts["ranked"] for run in own)
        picks = sum(min(most_picks, run.counts["ranked"]) for run in own)
        where = f"“{own[0].category}”" if len(own) == 1 else f"{len(own):,} categories"
        rest = f", heading rankings of {ranked:,} photos" if ranked > picks else ""
        yield f"Added “{method}”: {counted(picks, 'pick')} in {where}{rest}."
        if earlier := [run for run in replaced if run.method == method]:
            yield _replacement(method, own, earlier)


def _replacement(method: str, runs: list[Run], earlier: list[Run]) -> str:
    sentence = f"In new studies it replaces {earlier[0].version}"
    dropped = {run.category_id for run in earlier} - {run.category_id for run in runs}
    if not dropped:
        return f"{sentence}."
    names = listed([f"“{each}”" for each in Category.objects.filter(pk__in=dropped)])
    return (
        f"{sentence}, so “{method}” now has no picks for {names}; "
        "to keep those, upload all its categories in one file."
    )


def left_out_report(reasons: dict[str, str]) -> list[str]:
    sentences = [f"Left out {photo}: {reason}" for photo, reason in reasons.items()]
    more = [f"… and {len(rest):,} more."] if (rest := sentences[MOST_NAMED:]) else []
    return [*sentences[:MOST_NAMED], *more]
