import shutil

import pytest

from tests.deep_support import tiny_deep


@pytest.fixture
def glances(transactional_db, settings, monkeypatch):
    """The tiny network, here and in workers. Learning follows commits, so these are real."""
    for name, path in zip(("DEEP_WEIGHTS", "DEEP_MODEL"), tiny_deep(), strict=True):
        setattr(settings, name, path)
        monkeypatch.setenv(f"ICONIC_{name}", str(path))
    yield
    shutil.rmtree(settings.POOL_FEATURES, ignore_errors=True)
