from pipeline.runs import find_methods, launch_runs
from pipeline.waiting import wait
from tests.support import make_category


def test_workers_finish_a_run(workers):
    runs = launch_runs([make_category("tulip")], find_methods(["random"]))
    wait(runs, workers)
    assert runs[0].picks().count() == 10
