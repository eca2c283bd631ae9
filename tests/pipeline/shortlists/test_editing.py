from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import numpy as np
import pytest
from django.db import connection, transaction
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image as Pillow
from PIL import ImageEnhance

from pipeline.errors import UserError
from pipeline.methods.named.looks import LOOK
from pipeline.models import Category, Cluster, Image, Layout, Measurement, Run
from pipeline.shortlists.drawing import shortlists_of
from pipeline.shortlists.editing import keep, move, release, resize, take_back_veto, veto
from pipeline.vision.fingerprint import fingerprinted
from tests.pictures import saved
from tests.pipeline.shortlists.support import current, ranked, shown
from tests.support import drawn, make_run

pytestmark = pytest.mark.django_db


def test_it_starts_from_the_first_five_picks_of_the_best_method():
    tulip, photos = ranked()
    make_run(tulip, "random", photos[::-1])
    make_run(tulip, "aardvark", photos[::-1])
    assert shown(tulip, photos) == [0, 1, 2, 3, 4]


def test_a_run_without_picks_gives_way_and_says_why():
    tulip, photos = ranked(method="random")
    run = make_run(tulip, "deep", photos[::-1], picks=0)
    Run.objects.filter(pk=run.pk).update(notes=["Nothing shows it."])
    assert shown(tulip, photos) == [0, 1, 2, 3, 4]
    assert current(tulip).best.notes == [
        "“deep” has no picks, so “random” stands in. Nothing shows it."
    ]


def test_vetoes_draw_on_the_picks_then_the_ranking_and_alter_no_run():
    tulip, photos = ranked(picks=5)
    run = Run.objects.get()
    last = Cluster.objects.create(run=run, rank=6, photo=photos[11])
    run.layouts.filter(photo=photos[11]).update(cluster=last)
    before = [list(model.objects.values()) for model in (Run, Cluster, Layout)]
    veto(photos[1])
    veto(photos[1])
    assert shown(tulip, photos) == [0, 2, 3, 4, 11]
    veto(photos[0])
    assert shown(tulip, photos) == [2, 3, 4, 11, 5]
    assert "ranking supplied 1 photo" in current(tulip).shortfall
    assert [list(model.objects.values()) for model in (Run, Cluster, Layout)] == before


def test_a_retouched_copy_of_what_is_shown_is_no_replacement():
    tulip, photos = ranked()
    files = [data for _, data in drawn("tulip", 12)]
    files[5] = saved(ImageEnhance.Brightness(Pillow.open(BytesIO(files[2]))).enhance(0.8), "JPEG")
    for at in (2, 5):
        pixels = fingerprinted(files[at]).picture.tobytes()
        Image.objects.filter(photos=photos[at]).update(fingerprint=pixels)
    veto(photos[0])
    assert shown(tulip, photos) == [1, 2, 3, 4, 6]


def test_nor_is_a_photo_that_looks_like_the_vetoed_one():
    tulip, photos = ranked()
    looks = np.random.default_rng(0).integers(-100, 100, (12, 768), np.int8)
    looks[5], looks[2] = looks[0] + 3, looks[1]  # the method chose both of the second pair
    for photo, look in zip(photos, looks, strict=True):
        Measurement.objects.create(image=photo.image, key=LOOK.head_key, value=look.tobytes())
    veto(photos[0])
    assert shown(tulip, photos) == [1, 2, 3, 4, 6]


def test_kept_photos_hold_their_places_and_vetoes_last_through_a_new_run():
    tulip, photos = ranked()
    veto(photos[11])
    keep(photos[2])
    move(photos[4], 0)
    assert shown(tulip, photos) == [4, 0, 1, 2, 3]
    make_run(tulip, "deep", photos[::-1])
    assert shown(tulip, photos) == [4, 10, 9, 2, 8]
    release(photos[4])
    assert shown(tulip, photos) == [10, 9, 8, 2, 7]


def test_an_added_photo_displaces_the_last_suggestion_and_then_makes_room():
    tulip, photos = ranked()
    resize(tulip, 2)
    keep(photos[9])
    assert shown(tulip, photos) == [0, 9]
    keep(photos[8])
    keep(photos[7])
    assert shown(tulip, photos) == [9, 8, 7]
    with pytest.raises(UserError, match="3 photos are kept"):
        resize(tulip, 2)
    with pytest.raises(UserError, match="1 to 100"):
        resize(tulip, 101)


def test_a_pool_of_one_gives_a_list_of_one_and_then_of_none():
    tulip, photos = ranked(count=1)
    assert shown(tulip, photos) == [0]
    veto(photos[0])
    assert shown(tulip, photos) == []
    assert "5 places" in current(tulip).shortfall


def test_any_edits_leave_a_full_list_and_a_veto_can_be_undone_exactly():
    tulip, photos = ranked(count=20)
    actions = st.sampled_from([keep, release, veto, take_back_veto, move])

    @given(st.lists(st.tuples(actions, st.integers(0, 9)), max_size=6), st.integers(0, 4))
    def check(edits, place):
        with transaction.atomic():
            for action, number in edits:
                if action is move:
                    move(photo := current(tulip).photos[number % 5], place)
                    assert current(tulip).photos[place] == photo
                else:
                    action(photos[number])
            before = current(tulip)
            assert len(set(before.photos)) == len(before.photos) == before.size
            assert not {one.photo for one in before.vetoes} & set(before.photos)
            veto(photo := before.photos[place])
            assert current(tulip).photos[:-1] == [one for one in before.photos if one != photo]
            take_back_veto(photo)
            after = current(tulip)
            assert (after.photos, after.kept_ids) == (before.photos, before.kept_ids)
            transaction.set_rollback(True)

    check()


@pytest.mark.django_db(transaction=True)
def test_edits_at_the_same_moment_all_count():
    tulip, photos = ranked()

    def keep_from_another_tab(photo):
        keep(photo)
        connection.close()

    with ThreadPoolExecutor(6) as tabs:
        list(tabs.map(keep_from_another_tab, photos[6:]))
    assert sorted(shown(tulip, photos)) == [6, 7, 8, 9, 10, 11]
    assert [one.place for one in current(tulip).kept] == [0, 1, 2, 3, 4, 5]


def test_more_categories_take_no_more_queries(django_assert_max_num_queries):
    for number in range(12):
        _, photos = ranked(f"tulip {number}", picks=5)
        veto(photos[number % 6])
    with django_assert_max_num_queries(12):
        lists = shortlists_of(list(Category.objects.all()))
        assert {len({photo.image.sha256 for photo in one.photos}) for one in lists} == {5}
