"""Workers that take the system for macOS, whose forks die when they look up a host."""

import django_rq
import pytest

from evaluation.crowd.prolific import polling
from evaluation.models import Listing
from pipeline.imports.sources import launch_source
from pipeline.jobs.supervisor import supervising
from pipeline.jobs.waiting import wait
from tests.evaluation.conftest import categories  # noqa: F401
from tests.evaluation.crowd.prolific.conftest import listing, prolific  # noqa: F401
from tests.importing import pools, write
from tests.pipeline.imports.conftest import web  # noqa: F401
from tests.support import eventually, write_photos

# Loaded by every Python that starts with it on PYTHONPATH.
LIKE_MACOS = """
import os, platform, sys

def die_on_lookup(event, arguments):
    if event == "socket.getaddrinfo":
        os.kill(os.getpid(), 9)

if "pipeline.jobs.worker_process" in sys.orig_argv:
    platform.system = lambda: "Darwin"
    os.register_at_fork(after_in_child=lambda: sys.addaudithook(die_on_lookup))
if "pipeline.jobs.ticket_process" in sys.orig_argv:
    open(os.path.join(os.path.dirname(__file__), "afresh"), "w").close()
"""


@pytest.fixture(autouse=True)
def _like_macos(monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(LIKE_MACOS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


def test_links_are_downloaded_afresh_and_files_are_read_in_forks(web, tmp_path, settings):  # noqa: F811
    urls = [web.photo_url(number) for number in range(3)]
    table = write(tmp_path / "table", {"fox.csv": "\n".join(["URL", *urls])}) / "fox.csv"
    with supervising(1) as supervisor:
        wait([launch_source(str(write_photos(tmp_path / "photos", ["tulip"], 3)))], supervisor)
        assert (tmp_path / "afresh").exists() == bool(settings.DATABASE_URL)
        wait([launch_source(str(table))], supervisor)
        eventually(lambda: not django_rq.get_connection().keys("rq:job:*"))
    assert pools()["fox"] == urls


def test_prolific_is_followed(prolific, listing, monkeypatch):  # noqa: F811
    monkeypatch.setenv("ICONIC_PROLIFIC_API", prolific.api)
    monkeypatch.setenv("ICONIC_PROLIFIC_TOKEN", prolific.token)
    prolific.studies[listing.prolific_id]["status"] = "PAUSED"
    with supervising(1):
        polling.wake(listing)
        eventually(lambda: Listing.objects.get().status == Listing.Status.PAUSED, seconds=60)
