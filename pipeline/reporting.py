"""How a long operation says how far it has got, whoever is watching."""

from collections.abc import Callable

# Takes (done, total). A job passes `Claim.report`, and a command passes a `progress_bar`.
Report = Callable[[int, int], None]


def unreported(done: int, total: int) -> None:
    """For callers who show no progress."""


def phase(report: Report, start: int, end: int) -> Report:
    """The report of a phase that takes the whole from `start` to `end` per cent."""

    def report_phase(done: int, total: int) -> None:
        share = min(done / total, 1) if total else 0
        report(start + int(share * (end - start)), 100)

    return report_phase
