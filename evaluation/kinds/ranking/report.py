"""What a ranking study offers for download, and how it describes its analysis."""

from collections.abc import Iterator

from evaluation.kinds.grid import report
from evaluation.kinds.grid.overall import overall_tables
from evaluation.kinds.grid.results import GridResults
from evaluation.kinds.ranking import charts, tables
from evaluation.kinds.ranking.precision import Precision, Scope
from evaluation.results import latex
from evaluation.results.description import stopping_rule
from evaluation.results.figures import rounded
from evaluation.results.outputs import File, Output


@latex.with_preamble
def write_latex(results: GridResults) -> Iterator[str]:
    def table(caption: str, heading: str, scopes: list[Scope]) -> Iterator[str]:
        rows = [
            [scope.title, names[arm], *(rounded(s.rate.value) if s else "–" for s in scores)]
            for scope in scopes
            for arm, scores in precision.table(scope)
        ]
        header = [heading, "Method", *map(str, precision.cutoffs)]
        return latex.tables(results, [caption], header, rows, names=2)

    precision, names = Precision(results), latex.short_names(results.arms)
    yield from overall_tables(precision.overall)
    yield from table("Mean precision at k.", "Group", precision.summaries)
    yield from table("Precision at k, by category.", "Category", precision.categories)


def analysis(results: GridResults) -> str:
    precision = Precision(results)
    depth = " to ".join(map(str, dict.fromkeys(precision.depths)))
    method = (
        f"The first {depth} photos of each ranking were pooled and dealt "
        "over pages at random. Precision at k is the share of votes on a ranking's first k photos "
        f"that call them typical; the planned comparison is at k = {precision.main}."
    )
    rule, answer = stopping_rule(results), precision.overall.verdict.sentence
    return " ".join(
        filter(
            None,
            [report.procedure(results), method, precision.why_short, report.ANALYSIS, rule, answer],
        )
    )


OUTPUTS: list[Output] = [
    tables.PRECISION,
    tables.COMPARISONS,
    tables.DISTRIBUTION,
    *(tables.WHOLE_COMPARISONS if one.name == "comparisons" else one for one in report.TABLES),
    charts.OVERALL,
    charts.CURVES,
    charts.DISTRIBUTION,
    File("latex", "tex", "The precisions as LaTeX tables.", write_latex),
]
