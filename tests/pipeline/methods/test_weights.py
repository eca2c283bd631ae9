from concurrent.futures import ThreadPoolExecutor

import pytest
from huggingface_hub import constants

from pipeline.errors import UserError
from pipeline.jobs import queue
from pipeline.jobs.supervisor import supervising
from pipeline.jobs.waiting import wait
from pipeline.methods import METHODS, weights
from pipeline.reporting import unreported
from pipeline.runs import launch_runs
from pipeline.vision.networks.sources import DINOV2_SMALL
from tests.mock_hub import CONTENT, MockHub
from tests.support import eventually, make_category


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with MockHub() as server:
        for name, value in (server.environment | {"HF_HUB_CACHE": str(tmp_path)}).items():
            monkeypatch.setenv(name, value)
        # This process stays offline, so only another can download.
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        yield server


def test_the_first_use_downloads_and_reports_megabytes_and_the_next_needs_no_hub(hub):
    reports = []
    file = weights.fetch(DINOV2_SMALL, lambda *numbers: reports.append(numbers))
    assert file.read_bytes() == CONTENT
    assert (reports[0], reports[-1]) == ((0, 25), (25, 25))
    hub.status = 403
    assert weights.fetch(DINOV2_SMALL) == file


def test_a_refused_download_says_what_to_do(hub):
    hub.status = 403
    with pytest.raises(UserError, match=r"set ICONIC_DEEP_WEIGHTS to a folder .*dinov2-small"):
        weights.fetch(DINOV2_SMALL)


def test_two_callers_share_one_download_which_resumes_when_cut_off(hub):
    hub.drops_once = True
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(weights.fetch, [DINOV2_SMALL] * 2, [unreported] * 2)
    assert first.read_bytes() == second.read_bytes() == CONTENT
    assert [start > 0 for start in hub.starts] == [False, True]


def test_cancelling_a_run_ends_its_download_and_a_retry_gets_the_file(
    hub, tmp_path, transactional_db
):
    hub.flowing.clear()
    with supervising(1) as supervisor:
        (run,) = launch_runs([make_category("tulip", 12)], [METHODS["deep"]])
        eventually(lambda: hub.starts and run.chunks.filter(size=25).exists())
        assert list(tmp_path.rglob("*.incomplete"))
        queue.cancel(run)
        eventually(lambda: not list(tmp_path.rglob("*.incomplete")))
        assert not weights.find(DINOV2_SMALL)
        hub.flowing.set()
        queue.retry(run)
        with pytest.raises(UserError, match=r"model\.safetensors"):  # which is no real network
            wait([run], supervisor)
    assert weights.find(DINOV2_SMALL).read_bytes() == CONTENT


def test_a_named_folder_without_the_file_is_refused(settings, tmp_path):
    settings.DEEP_WEIGHTS = tmp_path
    with pytest.raises(UserError, match=r"There is no .*model\.safetensors"):
        weights.fetch(DINOV2_SMALL)
