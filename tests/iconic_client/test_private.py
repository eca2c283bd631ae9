"""A site that the client starts for itself."""

import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import requests

from iconic_client import Iconic, IconicError
from tests.drivers.site import ROOT, Site, process_tree
from tests.evaluation.kinds.comparison.support import noise
from tests.support import eventually

SCRIPT = """
import evaluation, iconic_client, signal, sys, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
site = iconic_client.Iconic("data")
study = site.compare("out", name="Mine")
print(iconic_client.__file__, evaluation.MINE, study.link, flush=True)
try:
    study.wait()
except KeyboardInterrupt:
    print(study.status, flush=True)
time.sleep(100)
"""


def build(project, folder):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(command, cwd=project, check=True, capture_output=True)
    return zipfile.ZipFile(next(folder.glob("*.whl")))


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state[:1] not in (b"", b"Z")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A user's, with two models' images, and scripts that are named as our packages are."""
    for at, model in enumerate(("a", "b")):
        (tmp_path / "work/out" / model).mkdir(parents=True)
        (tmp_path / "work/out" / model / "1.png").write_bytes(noise(at))
    for name in ("evaluation", "pipeline"):
        (tmp_path / "work" / f"{name}.py").write_text("MINE = 'mine'")
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


def test_from_a_wheel_it_outlasts_an_interrupt_and_ends_with_a_killed_owner(folder, tmp_path):
    build(ROOT, tmp_path / "dist").extractall(installed := tmp_path / "installed")
    paths = {"PYTHONPATH": f"{folder}{os.pathsep}{installed}"}
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT],
        env=os.environ | paths,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as owner:
        try:
            client, theirs, link = owner.stdout.readline().split()
            assert (Path(client).is_relative_to(installed), theirs) == (True, "mine")
            assert requests.get(link).ok
            os.killpg(owner.pid, signal.SIGINT)
            assert owner.stdout.readline() == "open\n"
            processes = process_tree(owner.pid)
        finally:
            owner.kill()
    assert len(processes) > 4
    eventually(lambda: not any(map(is_alive, processes)))


def test_it_is_reused_keeps_its_links_and_leaves_them_to_a_site_that_serves_the_folder(folder):
    with Iconic("data") as site:
        study = site.compare("out")
        link = study.link
        assert Iconic(folder / "data").url == site.url
        assert requests.get(site.login_link()).ok
    with pytest.raises(IconicError, match="private site has ended"):
        study.wait()
    served = Site(folder / "data").serve()
    try:
        with Iconic("data") as site:
            assert study.link.startswith(f"{served.url}/")
            served.stop()
            eventually(lambda: study.link == link)
            assert requests.get(link).ok
    finally:
        served.stop()


def test_a_site_that_cannot_start_says_why(folder):
    with pytest.raises(IconicError, match="Cannot make the data folder"):
        Iconic("evaluation.py")


def test_the_client_alone_has_all_its_files_and_no_others(tmp_path):
    shutil.copytree(ROOT / "iconic_client", tmp_path / "project")
    names = build(tmp_path / "project", tmp_path / "dist").namelist()
    own = {f"iconic_client/{path.name}" for path in (ROOT / "iconic_client").glob("*.py")}
    assert {name for name in names if ".dist-info" not in name} == {*own, "iconic_client/py.typed"}
