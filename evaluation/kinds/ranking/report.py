"""What a ranking study offers for download, and how it describes its analysis."""

from collections.abc import Iterator

from evaluation.kinds.grid import report
from evaluation.kinds.grid.results import GridResults
from evaluation.kinds.ranking import charts, tables
from evaluation.kinds.ranking.precision import Precision, Scope
from evaluation.results import latex
from evaluation.results.outputs import File, Output


def write_latex(results: GridResults) -> Iterator[str]:
    precision = Precision(results)

    def rows(scopes: list[Scope]) -> list[list[str]]:
        return [
            [scope.title, arm.label, *(f"{s.rate.value:.2f}" if s else "–" for s in scores)]
            for scope in scopes
            for arm, scores in precision.table(scope)
        ]

    header = ["Category", "Method", *map(str, precision.cutoffs)]
    blocks = rows(precision.categories), rows(precision.summaries)
    return latex.table(results, "Precision at k.", header, *blocks)


def analysis(results: GridResults) -> str:
    precision = Precision(results)
    method = (
        f"The first {results.study.options['depth']} photos of each ranking were pooled and dealt "
        "over pages at random. Precision at k is the share of votes on a ranking's first k photos "
        f"that call them typical; the planned comparison is at k = {precision.main}."
    )
    return " ".join([report.procedure(results), method, report.ANALYSIS, precision.headline()])


OUTPUTS: list[Output] = [
    tables.PRECISION,
    tables.COMPARISONS,
    tables.DISTRIBUTION,
    *report.TABLES,
    charts.CURVES,
    charts.DISTRIBUTION,
    File("latex", "tex", "The precisions as a LaTeX table.", write_latex),
]
