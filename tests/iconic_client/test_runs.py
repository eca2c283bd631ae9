"""Searches and embeddings, with the real networks, through the client and by command."""

import numpy as np
import pytest

from iconic_client import Iconic, IconicError
from iconic_site.accounts.tokens import make_token
from pipeline.models import Image
from tests.support import make_category


@pytest.fixture
def served(real_weights, commands):
    for name in ("sailboat", "toadstool"):
        make_category(name, 4)
    return commands.serve()


def test_searches_look_first_and_embeddings_are_what_they_use(
    served, admin_user, django_user_model, tmp_path, capsys
):
    site = Iconic(served.url, token=make_token(admin_user, "tests"))
    reader = django_user_model.objects.create_user("reader", is_staff=True)
    researcher = Iconic(served.url, token=make_token(reader, "tests"))
    with pytest.raises(IconicError, match="8 photos must be looked at first"):
        researcher.find("sailboat")

    assert site.find("red mushroom", "toadstool").category.tolist() == ["toadstool"] * 4
    assert "Looking at 4 photos" in capsys.readouterr().err
    assert len(researcher.find("red mushroom")) == 4
    assert "Left out 4 photos" in capsys.readouterr().err
    with pytest.raises(IconicError, match="4 photos must be looked at first"):
        researcher.embeddings()

    served.run("export", "embeddings", "-o", tmp_path / "e.npz")
    written, vectors = np.load(tmp_path / "e.npz"), researcher.embeddings()
    assert np.array_equal(written["embeddings"], vectors.to_numpy())
    assert vectors.shape == (8, 768)
    photos = site.photos()
    assert written["sha256"].tolist() == photos.sha256.tolist()
    assert site.find("bateau à voile", count=2).category[0] == "sailboat"

    glances = site.embeddings(network="dinov2").droplevel(["category", "source"])
    like = site.like(first := photos.photo_id[0]).set_index("photo_id").score
    assert np.allclose((glances @ glances.loc[first])[like.index], like, atol=1e-5)

    Image.objects.filter(photos=first).update(fault="It is damaged.")
    capsys.readouterr()
    assert len(site.embeddings("sailboat")) == 3
    assert f"Left out as unreadable: {photos.source[0]}" in capsys.readouterr().err
    written = site.export("embeddings", tmp_path / "e.csv", category="sailboat", network="dinov2")
    assert written.read_text().splitlines()[0].endswith(",e383")
    assert site.save_matches("a sailboat", "boats").result == {"categories": ["boats"]}
