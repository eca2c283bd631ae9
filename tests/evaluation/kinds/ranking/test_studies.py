import csv
import re
from io import BytesIO, StringIO
from zipfile import ZipFile

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from evaluation.crowd import assignments, recruiting
from evaluation.exports.catalog import describe, export
from evaluation.kinds.ranking.forms import read_groups
from evaluation.kinds.ranking.precision import Precision
from evaluation.models import Item, Study
from evaluation.studies import lifecycle
from evaluation.studies.options import create_from_options
from pipeline.errors import UserError
from pipeline.models import Category, Image, Photo
from tests.evaluation.support import results_of
from tests.importing import upload_file
from tests.support import make_category, make_run

pytestmark = pytest.mark.django_db


def ranked(name, size=20, group=""):
    """Photos named 0, 1, 2..., which "up" ranks in that order and "down" in reverse."""
    category = Category.objects.create(name=name, group=group, pool_size=size)
    images = Image.objects.bulk_create(
        Image(sha256=f"{name}{n}", width=1, height=1, size=1) for n in range(size)
    )
    photos = Photo.objects.bulk_create(
        Photo(category=category, image=image, source=str(n)) for n, image in enumerate(images)
    )
    make_run(category, "up", photos, picks=5)
    make_run(category, "down", photos[::-1], picks=5)
    return category


def voted(typical, raters=2, **options):
    """A study whose raters tick each category's photos numbered below `typical[category]`."""
    study = create_from_options("study", "ranking", **options)
    lifecycle.open_study(study)
    items = Item.objects.select_related("category")
    ticks = {item.pk: int(int(item.name) < typical[item.category.name]) for item in items}
    for _ in range(raters):
        assignment = assignments.resume(recruiting.enrol(study, "open", ""))
        while assignment:
            assignment = assignments.submit(assignment, [ticks[pk] for pk in assignment.order], "")
    return study


def table(study, name):
    return list(
        csv.DictReader(StringIO(b"".join(export(results_of(study), name)).decode("utf-8-sig")))
    )


def precisions(study):
    return {
        (row["group"], row["category"], row["method"], int(row["k"])): float(row["precision"])
        for row in table(study, "precision")
    }


def test_the_tops_are_pooled_and_each_photo_is_on_one_page_of_at_most_60():
    ranked("daisy", 150)
    study = create_from_options("study", "ranking")
    pages = [task.items for task in study.tasks.all()]
    assert [len(page) for page in pages] == [50, 50, 50]
    assert len({pk for page in pages for pk in page}) == 150
    assert [arm.picks.count() for arm in study.arms.all()] == [100, 100]


def test_precision_is_the_share_of_typical_photos_in_the_first_k():
    ranked("daisy", 40)
    found = precisions(voted({"daisy": 15}))
    assert [found["", "daisy", "up", k] for k in (10, 20, 30, 40)] == [1, 0.75, 0.5, 0.375]
    assert [found["", "daisy", "down", k] for k in (10, 20, 40)] == [0, 0, 0.375]


def test_a_group_gets_the_mean_of_its_own_categories():
    for name, group in [("daisy", "flowers"), ("iris", ""), ("cumin", "spices"), ("cat", "")]:
        ranked(name, group=group)
    study = voted({"daisy": 10, "iris": 6, "cumin": 3, "cat": 1}, groups="flowers: iris")
    means = {key[0]: v for key, v in precisions(study).items() if key[1:] == ("(all)", "up", 10)}
    assert means == pytest.approx({"(all)": 0.5, "flowers": 0.8, "spices": 0.3})


def test_each_band_of_the_distribution_includes_its_lower_end():
    typical = {"a": 4, "b": 5, "c": 6, "d": 7, "e": 9, "f": 10, "g": 10}
    for name in typical:
        ranked(name)
    rows = table(voted(typical, raters=3), "distribution")
    assert [int(row["categories"]) for row in rows if row["method"] == "up"] == [1, 2, 1, 3]


def test_a_ranking_shorter_than_k_is_left_out_of_the_mean_at_k():
    ranked("long", 20)
    ranked("short", 12)
    found = precisions(voted({"long": 10, "short": 12}))
    assert ("", "short", "up", 20) not in found
    assert found["(all)", "(all)", "up", 20] == 0.5


@pytest.mark.parametrize(("depth", "cutoffs"), [(5, [5]), (25, [10, 20, 25]), (100, [10, 20, 30])])
def test_the_cutoffs_end_where_the_rankings_do(depth, cutoffs):
    ranked("daisy", 30)
    precision = Precision(results_of(voted({"daisy": 10}, depth=depth)))
    assert precision.cutoffs == cutoffs
    sentence = precision.overall.verdict.sentence
    assert sentence.startswith(f"“up” leads: its precision at {cutoffs[0]} is above")


def test_only_the_overall_comparison_at_10_is_planned():
    ranked("daisy", group="flowers")
    rows = table(voted({"daisy": 10}), "precision-comparisons")
    (planned,) = (row for row in rows if row["exploratory"] == "0")
    assert (planned["group"], planned["k"], float(planned["difference"])) == ("(all)", "10", 1)


def test_an_uploaded_ranking_can_join_and_a_method_that_does_not_rank_cannot():
    category = make_category("tulip", 3)
    photos = list(category.pool())
    make_run(category, "shape", photos)
    rows = "".join(f"tulip,mine,{photo.source}\n" for photo in photos[::-1])
    upload_file(BytesIO(f"category,method,file\n{rows}".encode()), "mine.csv", picks=1)
    (arm,) = create_from_options("study", "ranking").arms.all()
    assert arm.label == "mine"
    assert list(arm.picks.order_by("rank").values_list("item__name", flat=True)) == [
        photo.source for photo in photos[::-1]
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"depth": 101}, "less than or equal to 100"),
        ({"groups": "daisy"}, "a colon and categories"),
        ({"groups": "flowers: rose"}, "“rose” is not among the chosen"),
        ({"groups": "a: daisy; b: daisy"}, "in two groups"),
    ],
)
def test_a_bad_choice_is_refused_by_name(options, message):
    ranked("daisy")
    with pytest.raises(UserError, match=message):
        create_from_options("study", "ranking", **options)
    assert not Study.objects.exists()


names = st.text("ab ,:é", min_size=1, max_size=6).map(str.strip).filter(bool)


@given(st.dictionaries(names, st.sampled_from(["x", "y z"])), st.sampled_from(["\r\n", " ; "]))
def test_groups_are_read_back_as_written(groups, separator):
    text = separator.join(f'{group} :  "{name}",' for name, group in groups.items())
    assert read_groups(text, [Category(name=name) for name in groups]) == groups


@pytest.mark.parametrize("raters", [0, 1])
def test_the_page_and_every_download_work_from_the_first_vote(researcher_client, raters):
    ranked("daisy", group="<b>$flowers$")
    study = voted({"daisy": 10}, raters=raters)
    page = researcher_client.get(f"/studies/{study.pk}/results/", follow=True).text
    assert ("&lt;b&gt;$flowers$" if raters else "no votes to count yet") in page
    archive = ZipFile(BytesIO(b"".join(export(results_of(study), "all"))))
    assert {"precision.csv", "votes.csv", "distribution-chart.pdf"} <= set(archive.namelist())
    assert ("Precision at k" in archive.read("chart.svg").decode()) == bool(raters)


def test_a_study_made_in_the_browser_asks_raters_for_typical_pictures(admin_client, client):
    category = make_category("tulip", 12)
    make_run(category, "search", category.pool())
    data = {"name": "Tulips", "categories": [category.pk], "methods": ["search"], "depth": 10}
    data |= {"quota": 5, "recruiting": "open"}
    estimate = admin_client.post(reverse("evaluation:estimate") + "?kind=ranking", data)
    assert "5 pages" in estimate.text
    assert admin_client.post("/studies/new/?kind=ranking", data).status_code == 302
    study = Study.objects.get(name="Tulips")
    lifecycle.open_study(study)
    instructions = client.post(study.link, {"consent": "on"}, follow=True)
    page = client.post(instructions.request["PATH_INFO"], follow=True).text
    assert "typical picture of the category" in page
    assert len(re.findall(r'name="photo"', page)) == 10


def test_rankings_are_compared_at_the_depth_that_all_reach():
    category = ranked("daisy", 20)
    make_run(category, "short", category.pool()[8:13])
    results = results_of(study := voted({"daisy": 10}))
    assert {arm.label for arm, _ in Precision(results).overall.scores()} == {"up", "down", "short"}
    planned = [row for row in table(study, "precision-comparisons") if row["exploratory"] == "0"]
    assert [row["k"] for row in planned] == ["5"] * 3
    assert "The first 5 to 20 photos of each ranking" in describe(results)
    assert "that of “short” in “daisy” ends at 5" in describe(results)
    assert "over whole rankings" in table(study, "comparisons")[0]["note"]


def test_the_page_and_latex_round_a_half_alike(researcher_client):
    for name in "ab":
        ranked(name, 40)
    study = voted({"a": 25, "b": 25})  # 25 of 40 is 0.625
    page = researcher_client.get(f"/studies/{study.pk}/results/").text
    for text in (page, b"".join(export(results_of(study), "latex")).decode()):
        assert ("0.63" in text, "0.62 " in text) == (True, False)
