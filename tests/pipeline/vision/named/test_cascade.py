"""Which photos get a look, and the senses among them, on made-up glances."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pipeline.vision.deep.arrays import unit
from pipeline.vision.named import cascade
from pipeline.vision.named.finding import FOUND
from pipeline.vision.named.looks import CELLS, cell_embeddings, pack
from pipeline.vision.named.picking import doubtful, score_looks
from tests.descriptors import BIRD, NOTHING, PLANE, photos


def pool_of(*parts):
    """Parts are (glances, the log-odds that a look would find in each)."""
    glances = np.concatenate([part for part, _ in parts])
    found = np.zeros(len(glances), FOUND)
    found["log_odds"] = np.concatenate([np.full(len(part), odds) for part, odds in parts])
    return glances.__getitem__, found


def senses_of(*parts):
    return score_looks(*pool_of(*parts))


def test_rounds_find_a_rare_subject_with_few_looks():
    load, found = pool_of(
        (photos(BIRD, 30), 4), (photos(PLANE, 400), -5), (photos(NOTHING, 1570), -5)
    )
    first, *later = cascade.look_counts(2000, 300, rounds=4)
    rows = cascade.draw(2000, first, seed=0)
    for count in later:
        rows = cascade.widen(cascade.guess(load, 2000, rows, found[rows]), rows, count)
    assert len(set(rows)) == len(rows) == 300
    assert set(range(30)) <= set(rows)


@given(st.integers(1, 10**6), st.integers(1, 20_000))
def test_rounds_grow_to_the_number_of_looks_or_the_pool(pool, looks):
    counts = cascade.look_counts(pool, looks, rounds=4)
    assert counts == sorted(counts)
    assert (counts[0] > 0, counts[-1]) == (True, min(pool, looks))


def test_a_second_subject_is_a_sense_only_if_the_name_fits_it():
    birds, others = (photos(BIRD, 80), 4), (photos(NOTHING, 100), -6)
    fitting = senses_of(birds, (photos(PLANE, 30), 1), others)
    assert fitting.photos["sense"][:110].tolist() == [0] * 80 + [1] * 30
    assert len(senses_of(birds, (photos(PLANE, 80), -0.5), others).senses) == 1


def test_the_commonest_subject_is_no_sense_for_a_few_stray_matches():
    strays = photos(NOTHING, 5, seed=1), 1
    pool = senses_of((photos(PLANE, 80), -1.5), (photos(BIRD, 40), 4), strays)
    assert len(pool.senses) == 1


def test_matches_far_behind_the_best_lose_their_places_and_are_doubted():
    odds = np.array([6, 6, 6, 3, 1.5, -0.5], np.float32)
    pool = senses_of(*((photos(BIRD, 1, seed), each) for seed, each in enumerate(odds)))
    assert pool.photos["composition"].tolist() == [0, 0, 0, 0, -0.5, -1.5]
    assert doubtful(odds, pool.photos["sense"]).tolist() == [False] * 4 + [True] * 2
    assert not doubtful(odds[4:5], pool.photos["sense"][4:5]).any()


def test_a_photo_that_does_not_show_the_name_has_no_box():
    boxes = senses_of((photos(BIRD, 3), 4), (photos(NOTHING, 2), -6)).photos["box"]
    assert np.isfinite(boxes).all(axis=1).tolist() == [True] * 3 + [False] * 2


@given(st.integers(1, 16), st.integers(0, 99))
def test_a_look_keeps_cells_that_mix_a_few_things(things, seed):
    rng = np.random.default_rng(seed)
    embeddings = rng.random((1 + CELLS, things)) @ rng.normal(size=(things, 768))
    kept = cell_embeddings(pack(embeddings))[0]
    assert (kept * unit(embeddings[1:])).sum(axis=1).min() > 0.999
