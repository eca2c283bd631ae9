"""One progress bar for work that has several phases."""

from pipeline.jobs.progress import Report


def phase(report: Report, start: int, end: int) -> Report:
    """The report of a phase that takes the whole from `start` to `end` per cent."""

    def report_phase(done: int, total: int) -> None:
        share = min(done / total, 1) if total else 0
        report(start + int(share * (end - start)), 100)

    return report_phase
