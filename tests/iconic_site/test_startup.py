"""Starting the server and workers: from any folder, and with a reason when it fails."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from tests.drivers.site import ICONIC, ROOT, process_tree
from tests.support import eventually, make_category, write_photos

MODULES = ["pipeline", "evaluation", "random", "signal", "json", "django", "uvicorn", "numpy"]
INSTALLED = [str(Path(sys.executable).with_name("iconic"))]
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


@pytest.fixture
def research_folder(tmp_path):
    """A folder of the user's own scripts, each of which leaves a mark if it is run."""
    folder = write_photos(tmp_path / "research" / "photos", ["tulip"], 3).parent
    for name in MODULES:
        (folder / f"{name}.py").write_text("open(__file__ + '.ran', 'w').close()")
    return folder


@pytest.mark.parametrize(
    ("program", "environment"),
    [
        (INSTALLED, {}),
        (INSTALLED, {"PYTHONPATH": os.pathsep}),
        (ICONIC, {"PYTHONPATH": f".{os.pathsep}elsewhere", **ASCII_LOCALE}),
    ],
    ids=["iconic", "an empty element in PYTHONPATH", "manage.py, restarted for UTF-8"],
)
def test_nothing_in_the_working_folder_is_imported(commands, research_folder, program, environment):
    commands.program, commands.working_folder = program, research_folder
    commands.environment |= environment
    commands.serve("--workers", 1)
    assert requests.get(f"{commands.url}/health", timeout=60).json()["status"] == "ok"
    commands.run("add", "photos", "--report", "report.csv", "--workers", 0, timeout=60)
    assert (research_folder / "report.csv").read_text().count(",added") == 3
    assert list(research_folder.glob("*.ran")) == []


def test_iconic_runs_in_its_own_folder(commands):
    commands.working_folder = ROOT
    commands.environment["PYTHONPATH"] = "."
    assert "/login/" in commands.run("login").stdout


def break_children(site, folder, module, fault):
    """Make the import of a module fail in the processes that a command starts."""
    (folder / "sitecustomize.py").write_text(
        f"""
import os, sys

class Finder:
    def find_spec(name, path, target=None):
        if name == {module!r} and sys.flags.safe_path:
            {fault}

sys.meta_path.insert(0, Finder)
"""
    )
    site.environment["PYTHONPATH"] = str(folder)


MISSING = "raise ImportError('libheif is missing')"


@pytest.mark.parametrize(
    ("arguments", "module", "title"),
    [
        ("serve --port 0", "iconic_site.urls", "The web server"),
        ("start --port 0", "iconic_site.urls", "The web server"),
        ("serve --port 0", "pipeline.jobs.queue", "A worker"),
        ("worker", "pipeline.jobs.queue", "A worker"),
    ],
)
def test_a_failure_to_start_ends_the_command_with_its_reason(
    commands, tmp_path, arguments, module, title
):
    make_category("tulip", 1)
    break_children(commands, tmp_path, module, MISSING)
    result = commands.run(*arguments.split(), "--workers", 1, check=False, timeout=60)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith(
        f"Error: {title} could not start (ImportError: libheif is missing)"
    )


def before_each_worker(site, folder, statement):
    """Workers that are forks of their command import nothing, but every worker calls `nice`."""
    code = f"import os, time\ndef nice(by): {statement}\nos.nice = nice"
    (folder / "sitecustomize.py").write_text(code)
    site.environment["PYTHONPATH"] = str(folder)


def test_a_worker_for_one_job_says_why_it_could_not_start(commands, tmp_path):
    make_category("tulip", 1)
    before_each_worker(commands, tmp_path, "print('noise'); " + MISSING)
    result = commands.run("run", "--method=random", check=False, timeout=60)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("Error: A worker could not start (ImportError: libheif")


def test_workers_for_one_job_end_with_a_command_that_is_killed(commands, tmp_path):
    make_category("tulip", 1)
    before_each_worker(commands, tmp_path, f"os.mkdir('{tmp_path}/began'); time.sleep(100)")
    command = commands.command("run", "--method=random", "--workers=1")
    with subprocess.Popen(command, env=commands.environment) as process:
        eventually((tmp_path / "began").exists, seconds=60)
        children = ",".join(map(str, process_tree(process.pid)[1:]))
        process.kill()
    states = f"ps -o stat= -p {children}"
    eventually(lambda: all(state[0] == "Z" for state in subprocess.getoutput(states).split()))


def test_a_server_that_crashes_without_a_word_is_reported_too(commands, tmp_path):
    break_children(commands, tmp_path, "iconic_site.urls", "os.kill(os.getpid(), 9)")
    result = commands.run("serve", "--port", 0, "--workers", 0, check=False, timeout=60)
    assert (result.returncode, result.stdout) == (1, "")
    assert "The web server could not start (it was ended by signal 9)" in result.stderr


def test_a_server_that_dies_later_is_replaced(commands):
    def web_servers():
        named = subprocess.run(["pgrep", "-f", "server_process"], capture_output=True).stdout
        return [pid for pid in process_tree(commands.server.pid) if b"%d" % pid in named.split()]

    commands.serve("--workers", 0)
    killed = web_servers()
    assert killed
    for pid in killed:
        os.kill(pid, signal.SIGKILL)
    assert requests.get(f"{commands.url}/health", timeout=60).ok
    assert not set(killed) & set(web_servers())
