"""What a study will take, said before anyone is paid."""

from pipeline.wording import counted


def describe_work(pages: int, seconds: float) -> str:
    """Both are totals over all raters."""
    minutes = max(1, round(seconds / 60))
    return f"Raters will answer {counted(pages, 'page')}, about {minutes:,} min of work in all."
