import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from pipeline.methods.base import Group, Selection, store_selection
from pipeline.models import Category, Layout, Photo, Run
from tests.support import make_category, make_run, work_off

pytestmark = pytest.mark.django_db


def funnel_run(category):
    """A run with a cluster of three, a dropped photo and a box on everything."""
    ids = list(category.pool().values_list("id", flat=True))
    run = make_run(category, "full", [])
    fates = dict.fromkeys(ids[:3], Layout.Fate.KEPT) | {ids[3]: Layout.Fate.DROPPED}
    groups = [Group(ids[1], {ids[0]: 0.4, ids[2]: 0.9})]
    store_selection(run, Selection(ids, groups, None, [(0.1, 0.2, 0.7, 0.9)] * len(ids), fates))
    return run


def test_run_page_shows_the_funnel(researcher_client):
    tulip = make_category("tulip", 6)
    photos = list(tulip.pool())
    response = researcher_client.get(funnel_run(tulip).get_absolute_url())
    ((pick, members),) = response.context["clusters"]
    assert [pick.photo, *(member.photo for member in members)] == [photos[i] for i in (1, 2, 0)]
    assert [layout.photo for layout in response.context["dropped"]] == [photos[3]]
    assert (response.context["candidates"], response.context["passed"]) == (4, 3)
    w, h = photos[1].image.width, photos[1].image.height
    assert f"M{0.1 * w:.1f} {0.2 * h:.1f}H{0.7 * w:.1f}V{0.9 * h:.1f}H" in response.text


def test_query_counts_do_not_grow_with_the_pool(admin_client):
    def queries(copies):
        Category.objects.all().delete()
        tulip = make_category("tulip", 20)
        Photo.objects.bulk_create(
            Photo(category=tulip, image_id=photo.image_id, source="copy", position=99)
            for photo in tulip.pool()
            for _ in range(copies)
        )
        run, category = funnel_run(tulip).get_absolute_url(), tulip.get_absolute_url()
        with CaptureQueriesContext(connection) as made:
            for url in ("/", "/runs/", category, f"{category}pool/", run, f"{run}photos/ranking/"):
                assert admin_client.get(url).status_code == 200
        return len(made)

    assert queries(0) == queries(15)


def test_names_stay_text(admin_client):
    category = make_category("<script>x</script>", 4, scene="tulip")
    category.photos.update(source='"><script>x</script>', page="javascript:x")
    pages = [category, funnel_run(category), category.photos.first()]
    for url in ("/", "/runs/", "/runs/new/", *(page.get_absolute_url() for page in pages)):
        html = admin_client.get(url).text
        assert "&lt;script&gt;x" in html
        assert "<script>x" not in html
        assert 'href="javascript' not in html


def test_launch_form_passes_parameters_and_names_a_bad_one(admin_client):
    form = {"categories": make_category("tulip", 6).pk, "methods": "random", "seed": 4}
    refused = admin_client.post("/runs/new/", form | {"random-picks": 0})
    assert "greater than or equal to 1" in refused.text
    assert not Run.objects.exists()

    admin_client.post("/runs/new/", form | {"random-picks": 2})
    work_off()
    assert (Run.objects.get().seed, Run.objects.get().picks().count()) == (4, 2)


def test_cancelled_run_can_be_retried_from_its_page(admin_client):
    form = {"categories": make_category("tulip", 6).pk, "methods": "random", "seed": 0}
    admin_client.post("/runs/new/", form | {"random-picks": 2})
    run = Run.objects.get()
    assert "Retry" in admin_client.post(f"/jobs/{run.pk}/cancel/", follow=True).text
    work_off(run)
    assert run.status == "cancelled"

    admin_client.post(f"/jobs/{run.pk}/retry/")
    work_off(run)
    assert run.status == "done"


def test_query_counts_do_not_grow_with_categories_or_clusters(admin_client):
    def queries(name, clusters):
        category = make_category(name, 2 * clusters)
        ids = list(category.pool().values_list("id", flat=True))
        run = make_run(category, "full", [])
        pairs = zip(ids[::2], ids[1::2], strict=True)
        store_selection(run, Selection(ids, [Group(head, {other: 0.5}) for head, other in pairs]))
        with CaptureQueriesContext(connection) as made:
            for url in ("/", run.get_absolute_url(), "/admin/pipeline/run/"):
                assert admin_client.get(url).status_code == 200
        return len(made)

    assert queries("tulip", 1) == queries("sailboat", 4)
