"""Drive an Iconic site from a notebook or a script."""

from iconic_client.charts import Chart
from iconic_client.errors import IconicError, Unreachable
from iconic_client.jobs import Job
from iconic_client.runs import Run
from iconic_client.site import Iconic
from iconic_client.study import Progress, Study, Verdict

__all__ = [
    "Chart",
    "Iconic",
    "IconicError",
    "Job",
    "Progress",
    "Run",
    "Study",
    "Unreachable",
    "Verdict",
]
