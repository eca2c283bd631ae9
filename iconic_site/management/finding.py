"""The runs of `iconic start`: the best method that serves each category, then the default ones."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from iconic_site.management.missing_runs import launch_missing_runs, launch_where_best
from pipeline.errors import UserError
from pipeline.jobs.supervisor import Supervisor
from pipeline.jobs.waiting import wait
from pipeline.methods import weights
from pipeline.methods.readiness import network_methods, readiness, sizes
from pipeline.models import Job, Run
from pipeline.vision.networks.weights import WeightsSource
from pipeline.wording import MOST_NAMED, counted, listed

Say = Callable[[str], None]


def find_picks(supervisor: Supervisor, downloads: Sequence[WeightsSource], say: Say) -> None:
    """The best goes first, since shortlists are drawn from whichever has ended.

    Raises UserError if a default method fails. One that runs a network is done without.
    """

    def see_through(runs: list[Run]) -> None:
        try:
            wait(runs, supervisor)
        finally:
            for line in notes_of(runs):
                say(line)

    for source in downloads:
        say(f"Downloading {sizes([source])}.")
        with going_on(say):
            weights.fetch(source)
    networks = {method.name: method for method in network_methods()}
    for name, method in networks.items():
        with going_on(say):
            # An interrupted start may have left some.
            runs = list(Run.objects.filter(method=name, status__in=Job.ACTIVE))
            if readiness(method).is_ready:
                runs += [run for run in launch_where_best(method) if run not in runs]
            if runs:
                say(f"Running {name} on {listed([run.category for run in runs])}.")
                see_through(runs)
    if runs := [run for run in launch_missing_runs() if run.method not in networks]:
        say(f"Finding iconic photos in {counted(len(runs), 'run')}.")
        see_through(runs)


@contextmanager
def going_on(say: Say) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        say(f"{error} Going on with the other methods.")


def notes_of(runs: list[Run]) -> list[str]:
    """Each note once, after the runs that made it."""
    makers = defaultdict(list)
    for run in runs:
        for note in run.notes:
            makers[note].append(run)
    lines = [f"{listed(its_runs)}: {note}" for note, its_runs in makers.items()]
    if more := lines[MOST_NAMED:]:
        return [*lines[:MOST_NAMED], f"The runs' pages have {counted(len(more), 'more note')}."]
    return lines
