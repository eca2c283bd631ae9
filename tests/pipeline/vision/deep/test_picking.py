"""Senses and picks, on descriptors made up of known directions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.methods.deep.model import SHIPPED
from pipeline.vision.deep import picking
from pipeline.vision.deep.model import load_model
from tests.descriptors import BIRD, FLOWER, NOTHING, PLANE, ROOM, WIDTH, photos

SCORER = load_model(SHIPPED).glance_scorer


def choose(*parts, count=10):
    """Returns the part that each pick is from, the scored pool and the picks' rows."""
    descriptors = np.concatenate(parts)
    load = descriptors.__getitem__
    pool = picking.score_pool(load, len(descriptors), SCORER, seed=0)
    rows = picking.shortlist(pool, load, picking.shortlist_size(len(descriptors), count))
    picks = picking.pick_varied(pool, rows, picking.embeddings(load, rows), count, variety=1)
    part = np.repeat(range(len(parts)), [len(part) for part in parts])
    return np.bincount(part[picks], minlength=len(parts)).tolist(), pool, picks


def test_off_topic_photos_are_not_picked_even_as_the_majority():
    assert choose(photos(NOTHING, 90), photos(BIRD, 40))[0] == [0, 10]


def test_a_whole_object_beats_one_that_is_cut_off():
    parts = photos(BIRD, 40, cut=True), photos(BIRD, 15), photos(NOTHING, 50)
    assert choose(*parts)[0] == [0, 10, 0]


def test_the_rarer_sense_gets_its_share_even_when_its_photos_are_worse():
    counts, pool, _ = choose(photos(BIRD, 70), photos(PLANE, 30, cut=True), photos(NOTHING, 99))
    assert len(pool.senses) == 2
    assert counts == [6, 4, 0]


def test_a_small_group_of_off_topic_photos_is_not_a_sense():
    counts, pool, _ = choose(photos(BIRD, 100, cut=True), photos(PLANE, 28), photos(NOTHING, 150))
    assert (len(pool.senses), counts) == (1, [10, 0, 0])


def test_a_setting_is_not_a_sense():
    parts = photos(BIRD, 70), photos(ROOM, 40, salient=False), photos(NOTHING, 99)
    assert choose(*parts)[0] == [10, 0, 0]


def test_near_relatives_are_not_picked_even_when_their_photos_are_better():
    species = (FLOWER + np.eye(WIDTH)[10:15]) / 2**0.5
    relatives = [photos(other, 10, seed) for seed, other in enumerate(species[1:])]
    assert choose(photos(species[0], 60, cut=True), *relatives)[0][0] == 10


def test_a_burst_of_one_fine_photo_is_picked_once():
    burst = np.repeat(photos(BIRD, 1), 45)
    counts, *_ = choose(burst, photos(BIRD, 200, cut=True), photos(NOTHING, 250))
    assert counts == [1, 9, 0]


def test_clusters_share_out_the_on_topic_photos_by_sense():
    parts = photos(BIRD, 50), photos(PLANE, 40), photos(NOTHING, 60)
    _, pool, picks = choose(*parts)
    clusters = picking.assign_clusters(pool, np.concatenate(parts).__getitem__, picks)
    assert sorted([*picks, *(row for cluster in clusters for row in cluster)]) == list(range(90))
    for pick, cluster in zip(picks, clusters, strict=True):
        assert all((row < 50) == (pick < 50) for row in cluster)


def test_a_pool_larger_than_a_batch_is_judged_throughout(monkeypatch):
    monkeypatch.setattr(picking, "BATCH", 60)
    _, pool, _ = choose(photos(NOTHING, 100), photos(BIRD, 90))
    assert (pool.photos["relevance"] > 0).tolist() == [False] * 100 + [True] * 90


@pytest.mark.filterwarnings("error")
@given(st.integers(1, 14), st.integers(1, 12), st.integers(1, 15), st.integers(0, 99))
def test_any_pool_gives_distinct_picks_and_finite_scores(different, copies, count, seed):
    descriptors = np.repeat(photos(BIRD * (seed % 2), different, seed), copies)
    _, pool, picks = choose(descriptors, count=count)
    assert len(set(picks)) == len(picks) == min(count, len(descriptors))
    assert np.isfinite(pool.scores).all()
