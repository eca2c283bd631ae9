from contextlib import suppress

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.django import TestCase

from pipeline.categories.naming import NameTaken, categories_named, edit_category
from pipeline.imports.launch import launch_path
from pipeline.models import Category
from pipeline.names import name_key
from tests.importing import add, pools, write
from tests.mock_web import picture
from tests.support import work_off

pytestmark = pytest.mark.django_db


def rename(client, category, name):
    return client.post(reverse("pipeline:edit-category", args=[category.pk]), {"name": name})


@pytest.mark.parametrize(
    "name", ["Red Roses", "red  roses", "red\u00a0roses", " RED ROSES ", "\u200bred roses"]
)
def test_edit_form_refuses_another_categorys_name_and_offers_to_merge(admin_client, name):
    roses, other = (Category.objects.create(name=name) for name in ("red roses", "other"))
    page = rename(admin_client, other, name).text
    assert "There is a category “red roses” already" in page
    assert f"/categories/{other.pk}/merge/?into={roses.pk}" in page
    assert pools() == {"red roses": [], "other": []}


def test_photos_reach_a_category_that_was_renamed_with_a_double_space(admin_client, tmp_path):
    rename(admin_client, Category.objects.create(name="roses"), "Red  Roses")
    add(write(tmp_path, {"a.jpg": picture(1)}), "Red  Roses")
    assert pools() == {"Red Roses": ["a.jpg"]}


def test_a_category_may_change_its_own_letter_case(admin_client):
    rename(admin_client, Category.objects.create(name="roses"), "Roses")
    assert pools() == {"Roses": []}


def test_namesakes_from_the_first_release_can_still_be_described():
    older, _ = (Category.objects.create(name=name) for name in ("Roses", "roses"))
    edit_category(older, "Roses", "Thorny.", "")
    assert Category.objects.get(description="Thorny.").name == "Roses"


def test_two_imports_at_once_make_one_category_of_two_spellings(tmp_path):
    first = launch_path(write(tmp_path / "Fox", {"a.jpg": picture(1)}))
    work_off(first, launch_path(write(tmp_path / "fox", {"b.jpg": picture(2)})))
    assert pools() == {"Fox": ["a.jpg", "b.jpg"]}


def test_the_sample_yields_its_name_to_a_rename(admin_client):
    Category.objects.create(name="tulip", is_sample=True)
    Category.objects.create(name="tulip (sample)")
    rename(admin_client, Category.objects.create(name="mine"), "Tulip")
    assert dict(Category.objects.values_list("name", "is_sample")) == {
        "Tulip": False,
        "tulip (sample)": False,
        "tulip (sample 2)": True,
    }


NAMES = st.sampled_from(["fox", "Fox", "FOX (sample)", "fox (sample)", "é", "É", "ß", "SS"])


class TestAnyOrderOfNaming(TestCase):
    @given(st.lists(st.tuples(st.sampled_from(["own", "sample", "rename"]), NAMES), max_size=8))
    def test_no_two_categories_share_a_name(self, steps):
        for step, name in steps:
            if step != "rename":
                category = categories_named([name], is_sample=step == "sample")[name]
                assert category.is_sample == (step == "sample")
            elif first := Category.objects.order_by("pk").first():
                with suppress(NameTaken):
                    edit_category(first, name, "", "")
        keys = [name_key(name) for name in pools()]
        assert len(keys) == len(set(keys))


def test_categories_sort_by_their_letters_whatever_their_case_or_accents(admin_client):
    made = categories_named(["Zebra", "apple", "Éclair", "fox", "Bee"])
    edit_category(made["fox"], "Cat", "", "")
    expected = ["apple", "Bee", "Cat", "Éclair", "Zebra"]
    assert [one.name for one in Category.objects.all()] == expected
    cards = admin_client.get(reverse("pipeline:home")).context["cards"]
    assert [card["category"].name for card in cards] == expected
    assert admin_client.get(made["apple"].get_absolute_url()).context["following"] == made["Bee"]
