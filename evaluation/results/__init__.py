"""What the results of every kind of study share: loading, tables, charts, LaTeX and wording."""

from evaluation.results.loading import Results
from evaluation.results.outputs import Chart, File, Output, Table

__all__ = ["Chart", "File", "Output", "Results", "Table"]
