import pytest

from evaluation.crowd.invitations import invite
from evaluation.models import Assignment, Item, Rater, Study
from evaluation.studies import lifecycle
from evaluation.studies.examples import add_example
from evaluation.studies.options import create_from_options
from evaluation.studies.withdraw import withdraw
from tests.evaluation.support import Visitor, answer_all, claim, let_leases_lapse, link_of, start
from tests.support import drawn


@pytest.fixture
def draft(categories):
    return create_from_options("Pilot", practice=True)


def post(client, study, path, **form):
    return client.post(study.get_absolute_url() + path, form, follow=True).text


def test_form_says_what_a_study_takes_and_makes_a_draft(admin_client, categories):
    form = {"name": "Pilot", "quota": 4, "recruiting": "open", "methods": ["alpha", "omega"]}
    form["categories"] = [category.pk for category in categories]
    assert "12 pages" in admin_client.post("/studies/new/estimate/", form).text
    assert admin_client.post("/studies/new/", form).url == Study.objects.get().get_absolute_url()
    assert Study.objects.get().is_draft
    assert "has that name already" in admin_client.post("/studies/new/", form).text


def test_form_opened_from_a_run_starts_with_its_category(admin_client, categories):
    response = admin_client.get("/studies/new/", {"run": categories[1].runs.first().pk})
    assert response.context["material"]["categories"].value() == [categories[1].pk]


def test_withdrawn_photo_is_never_shown_and_the_results_say_so(admin_client, draft):
    item = Item.objects.first()
    post(admin_client, draft, f"photos/{item.pk}/", mark="withdrawn")
    lifecycle.open_study(draft)
    shown = [pk for one in answer_all(draft, lambda item: 1).assignments.all() for pk in one.order]
    assert (len(shown), item.pk in shown) == (17, False)
    assert "1 photo was withdrawn" in admin_client.get(f"/studies/{draft.pk}/results/").text


def test_photos_put_back_return_to_their_page(draft):
    items = list(draft.categories.first().items.all())
    for item in items:
        withdraw(item, True)
    assert draft.tasks.count() == 2
    for item in items * 2:
        withdraw(item, False)
    assert sorted(items[0].category.tasks.get().items) == [item.pk for item in items]


def test_opening_fixes_the_photos(admin_client, draft):
    lifecycle.open_study(draft)
    path = f"photos/{Item.objects.first().pk}/"
    assert "photos and rules are fixed" in post(admin_client, draft, path, mark="withdrawn")
    in_a_tile = admin_client.post(
        draft.get_absolute_url() + path, {"mark": "withdrawn"}, headers={"HX-Request": "true"}
    )
    assert (in_a_tile["HX-Refresh"], in_a_tile.text) == ("true", "")
    assert not Item.objects.filter(withdrawn=True).exists()


def test_preview_goes_through_a_draft_and_records_nothing(researcher_client, admin_client, draft):
    def get(path, **form):
        return researcher_client.get(f"/studies/{draft.pk}/preview/{path}", form, follow=True)

    assert "Before you start" in get("").text
    assert "Too small." in get("instructions/").text
    assert "Exactly right" in get("practice/", attempt=1, photo=[2, 6]).text
    assert get("1/6.jpg")["Content-Type"] == "image/jpeg"
    assert "Page 2 of 3" in get("1/", sent="", photo=1).text
    receipt = get("3/", sent="", none="on")
    assert "Completion code" in receipt.text
    assert draft.completion_code not in receipt.text
    assert draft.completion_code in admin_client.get(receipt.wsgi_request.get_full_path()).text
    assert not Rater.objects.exists()
    assert not Assignment.objects.exists()


def test_admins_own_example_replaces_the_drawings(draft):
    for _ in range(2):
        add_example(draft, drawn("toadstool", 1)[0][1], True, "Just so", False)
    lifecycle.open_study(draft)
    visitor = Visitor(link_of(draft)).submit()
    (example,) = visitor.photos
    assert "Just so" in visitor.html
    assert visitor.client.get(example)["Content-Type"] == "image/jpeg"


def test_live_page_counts_coverage_activity_and_dropouts(researcher_client, study):
    answer_all(study, seconds=-1)
    claim(study)
    let_leases_lapse()
    claim(study)
    response = researcher_client.get(f"/studies/{study.pk}/live/")
    now = response.context["now"]
    assert [(row.answered, row.wanted) for row in now.coverage] == [(1, 2)] * 3
    assert (now.active, now.finished, now.dropouts) == (1, 1, 1)
    assert now.median == sorted(one.seconds for one in study.answers())[1]
    assert "Speeder: 1" in response.text


def test_overview_gives_the_platforms_address_and_warns_of_a_local_one(
    admin_client, study, settings
):
    assert "only on this machine" in admin_client.get(study.get_absolute_url()).text
    settings.PUBLIC_URL = "http://lab.example.org"
    page = admin_client.get(study.get_absolute_url()).text
    assert f"http://lab.example.org/join/{study.code}/?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}" in page
    assert "only on this machine" not in page


def test_researchers_see_no_participants_id_or_link(admin_client, researcher_client, study):
    start(study, "?PROLIFIC_PID=person1").finish()
    invite(study, "person2")
    rater, base = Rater.objects.get(participant="person1"), study.get_absolute_url()
    for path in (
        "raters/",
        f"raters/{rater.pk}/",
        "invitations/",
        "invitations.csv",
        "payments.csv",
    ):
        assert b"person" in admin_client.get(base + path).getvalue()
        seen = researcher_client.get(base + path).getvalue().decode()
        assert not any(secret in seen for secret in ("person1", "person2", rater.token))
    assert rater.pseudonym not in researcher_client.get(base + "raters/?q=person1").text


def test_admin_excludes_restores_and_erases_from_the_raters_page(admin_client, study):
    path = f"raters/{answer_all(study).pk}/"
    post(admin_client, study, path + "review/", reason="A bot")
    assert Rater.objects.get().excluded
    post(admin_client, study, path + "review/", reason="A person", restore="")
    assert not Rater.objects.get().excluded
    post(admin_client, study, path + "erase/")
    assert not Rater.objects.exists()


def test_quota_cannot_be_lowered(admin_client, study):
    assert "above 2" in post(admin_client, study, "quota/", quota=1)


def test_study_must_be_closed_before_it_is_deleted(admin_client, study):
    answer_all(study)
    assert "before you delete it" in post(admin_client, study, "delete/")
    post(admin_client, study, "status/", change="close")
    assert "No studies yet" in post(admin_client, study, "delete/")
