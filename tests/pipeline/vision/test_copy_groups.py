import numpy as np
import pytest

from pipeline.vision import copy_groups
from pipeline.vision.copy_groups import Links, find_links, group


def random_photos(count, rng):
    return rng.integers(256, size=(count, 8, 8, 3)), rng.normal(0, 30, (count, 64))


def groups(layouts, contents, room=100):
    fingerprints = layouts.clip(0, 255).astype(np.uint8).reshape(len(layouts), -1)
    links = find_links(fingerprints, contents.clip(-127, 127).astype(np.int8))
    return group(links, np.full(len(layouts), room)).tolist()


@pytest.mark.parametrize("every_pair", [10_000, 100])
def test_mirrored_darkened_and_shifted_copies_join_their_originals(monkeypatch, every_pair):
    monkeypatch.setattr(copy_groups, "EVERY_PAIR", every_pair)
    monkeypatch.setattr(copy_groups, "LEAF", 128)
    rng = np.random.default_rng(0)
    layouts, contents = random_photos(500, rng)
    shifted = layouts[60:90] + rng.normal(0, 50, (30, 8, 8, 3))
    copies = [layouts[:30, :, ::-1], layouts[30:60] * 0.7, shifted]
    seen = [np.zeros((60, 64)), contents[60:90] + rng.normal(0, 10, (30, 64))]
    found = groups(np.concatenate([layouts, *copies]), np.concatenate([contents, *seen]))
    assert found == [*range(500), *range(90)]


def test_one_subject_in_another_layout_and_blank_pictures_are_no_copies():
    layouts, contents = random_photos(4, np.random.default_rng(0))
    contents[1], contents[2:], layouts[2], layouts[3] = contents[0], 0, 0, 255
    assert groups(layouts, contents) == [0, 1, 2, 3]


def test_more_copies_than_a_leaf_holds_are_one_group(monkeypatch):
    monkeypatch.setattr(copy_groups, "EVERY_PAIR", 10)
    monkeypatch.setattr(copy_groups, "LEAF", 32)
    layouts, contents = random_photos(1, np.random.default_rng(0))
    assert set(groups(layouts.repeat(200, 0), contents.repeat(200, 0), room=2)) == {0}


def test_weak_links_stop_at_a_groups_room():
    chain = Links(np.arange(5), np.arange(1, 6), np.array([0.99, 0.9, 0.89, 0.88, 0.87]))
    assert group(chain, np.full(6, 3)).tolist() == [0, 0, 0, 3, 3, 3]
