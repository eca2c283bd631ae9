import pytest

from evaluation.languages import words
from evaluation.languages.offered import ENGLISH
from tests.evaluation.languages import pseudo


@pytest.fixture
def made_up(monkeypatch):
    """Every language but English has the made-up translation, which a test may spoil."""
    real, spoilt = words.catalogue, {}

    def catalogue(language):
        texts, plural = real(language)
        return texts if language is ENGLISH else pseudo.translated(language) | spoilt, plural

    monkeypatch.setattr(words, "catalogue", catalogue)
    words.words_in.cache_clear()
    yield spoilt
    words.words_in.cache_clear()
