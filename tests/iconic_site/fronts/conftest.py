import pytest

from tests.evaluation.support import launch, run_two_methods


@pytest.fixture
def pilot(commands, settings):
    run_two_methods(["tulip", "sailboat"])
    yield launch()
    (settings.DATA_DIR / "address").unlink(missing_ok=True)  # later tests share the folder


@pytest.fixture
def tab(browser):
    """It takes any certificate, since the fronts' authorities are in no trust store."""
    context = browser.new_context(ignore_https_errors=True)
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()
