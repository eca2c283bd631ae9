"""From a study's answers to its findings, charts and exports."""

from evaluation.results.loading import Results
from evaluation.results.outputs import Chart, File, Output, Table

__all__ = ["Chart", "File", "Output", "Results", "Table"]
