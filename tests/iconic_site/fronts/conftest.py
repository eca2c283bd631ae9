import pytest

from tests.evaluation.support import launch, run_two_methods


@pytest.fixture
def pilot(commands):
    run_two_methods(["tulip", "sailboat"])
    return launch()


@pytest.fixture
def tab(browser):
    """It takes any certificate, since the fronts' authorities are in no trust store."""
    context = browser.new_context(ignore_https_errors=True)
    context.set_default_timeout(60_000)
    yield context.new_page()
    context.close()
