import os
import shutil
from contextlib import nullcontext
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.core.cache import cache
from django.db import connection
from django.test import Client
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from pipeline.jobs import waiting
from pipeline.jobs.supervisor import supervising
from tests.real_weights import real_weights_folders
from tests.support import Site, work_off

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
hypothesis_settings.load_profile("seeded")

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Each test process has its own database already."""


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup):
    """Point the workers that tests start at the test database."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "iconic_site.settings"
    if settings.DATABASE_URL:
        path = f"/{connection.settings_dict['NAME']}"
        os.environ["DATABASE_URL"] = urlsplit(settings.DATABASE_URL)._replace(path=path).geturl()


@pytest.fixture(autouse=True)
def _clean_slate():
    yield
    cache.clear()
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)


@pytest.fixture
def researcher_client(django_user_model):
    client = Client()
    client.force_login(django_user_model.objects.create_user("researcher", is_staff=True))
    return client


@pytest.fixture
def real_weights(settings, monkeypatch):
    """Both networks, here and in processes that start later. Name it before `workers` or `site`."""
    for setting, folder in real_weights_folders().items():
        setattr(settings, setting.removeprefix("ICONIC_"), folder)
        monkeypatch.setenv(setting, str(folder))


@pytest.fixture
def workers(transactional_db):
    """A real queue and two real workers on the test database, for `pipeline.jobs.waiting.wait`."""
    with supervising(2) as supervisor:
        yield supervisor


@pytest.fixture
def jobs_in_process(monkeypatch):
    """For `call_command`: the jobs are the real ones, but this process does them."""
    wait = waiting.wait
    monkeypatch.setattr(waiting, "supervising", lambda *_: nullcontext())
    monkeypatch.setattr(waiting, "wait", lambda jobs, _: (work_off(), wait(jobs, None)))


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path / "data folder")
    yield site
    site.stop()


@pytest.fixture
def commands(transactional_db):
    """The real commands, on the test's own database."""
    site = Site(settings.DATA_DIR, DATABASE_URL=os.environ.get("DATABASE_URL", ""))
    yield site
    site.stop()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright's event loop makes Django take the tests for asynchronous code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


@pytest.fixture
def page(browser):
    """A browser tab. The test fails if a script does, or a page breaks the security policy."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(60_000)
    errors = []
    context.on("weberror", lambda error: errors.append(error.error))
    context.on(
        "console", lambda said: "Content Security Policy" in said.text and errors.append(said.text)
    )
    yield context.new_page()
    context.close()
    assert not errors
