"""Searches and embeddings, with the real networks, through the client and by command."""

import numpy as np
import pytest

from iconic_client import IconicError
from pipeline.models import Image
from tests.support import make_category


def test_searches_look_first_and_embeddings_are_what_they_use(
    real_weights, iconic, researcher, printed_by, tmp_path, capsys
):
    make_category("sailboat", 4)
    make_category("toadstool", 2)
    with pytest.raises(IconicError, match="6 photos must be looked at first"):
        researcher.find("sailboat")

    assert iconic.find("red mushroom", "toadstool").category.tolist() == ["toadstool"] * 2
    assert "Looking at 2 photos" in capsys.readouterr().err
    assert len(researcher.find("red mushroom")) == 2
    assert "Left out 4 photos" in capsys.readouterr().err
    with pytest.raises(IconicError, match="4 photos must be looked at first"):
        researcher.embeddings()

    vectors = iconic.embeddings()
    printed_by("export", "embeddings", "-o", tmp_path / "e.npz")
    written = np.load(tmp_path / "e.npz")
    assert np.array_equal(written["embeddings"], vectors.to_numpy())
    assert vectors.shape == (6, 768)
    photos = iconic.photos()
    assert written["sha256"].tolist() == photos.sha256.tolist()
    assert iconic.find("bateau à voile", count=2).category[0] == "sailboat"

    glances = iconic.embeddings(network="dinov2").droplevel(["category", "source"])
    like = iconic.like(first := photos.photo_id[0]).set_index("photo_id").score
    assert np.allclose((glances @ glances.loc[first])[like.index], like, atol=1e-5)

    Image.objects.filter(photos=first).update(fault="It is damaged.")
    capsys.readouterr()
    assert len(iconic.embeddings("sailboat")) == 3
    assert f"Left out as unreadable: {photos.source[0]}" in capsys.readouterr().err
    written = iconic.export("embeddings", tmp_path / "e.csv", category="sailboat", network="dinov2")
    assert written.read_text().splitlines()[0].endswith(",e383")
    assert iconic.save_matches("a sailboat", "boats").result == {"categories": ["boats"]}
