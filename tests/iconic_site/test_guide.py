"""The four goals: their pages, their examples and their commands."""

import re
from contextlib import nullcontext
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from django.core.management import call_command

from evaluation.kinds import KINDS
from evaluation.models import Study
from iconic_site.accounts.links import admin_login_link
from iconic_site.guide import demos
from iconic_site.guide.goals import GOALS
from iconic_site.management import serving
from iconic_site.management.commands import label
from iconic_site.models import Demo
from pipeline.errors import UserError
from pipeline.imports import sample
from pipeline.jobs import execution, queue
from pipeline.models import Category, Chunk, Import, Job, Run
from pipeline.sources import sample as drawings
from pipeline.sources.sample import stand_ins
from tests.support import make_category, make_run, work_off, write_photos

pytestmark = pytest.mark.django_db


@pytest.fixture
def _small_sample(monkeypatch):
    monkeypatch.setattr(drawings, "CATEGORIES", ("tulip",))
    monkeypatch.setattr(stand_ins, "SCENES", 1)
    for module in (sample, demos):
        monkeypatch.setattr(module, "SAMPLE_PHOTOS", 14)


def see_example(client, goal):
    client.post(f"/guide/{goal}/example/")
    while Demo.objects.filter(status__in=Job.ACTIVE).exists():
        Chunk.objects.update(not_before=None)
        work_off()
    return client.get(f"/guide/{goal}/example/", follow=True)


def test_home_leads_to_every_goal_with_or_without_photos(admin_client, researcher_client):
    def offered(client):
        return re.findall(r'href="/guide/(\w+)/"', client.get("/").text)

    assert offered(admin_client) == offered(researcher_client) == list(GOALS)
    make_category("tulip", 1)
    assert offered(admin_client) == offered(researcher_client) == list(GOALS)


def test_new_study_reaches_every_kind_through_a_goal(admin_client):
    def linked(query):
        page = admin_client.get(f"/studies/new/{query}").text
        return set(re.findall(r'href="\?kind=(\w+)"', page))

    assert linked("") == {"rating", "ranking", "pairs", "cleanup"}
    assert set().union(*(linked(f"?kind={kind}") for kind in linked(""))) == set(KINDS)


@pytest.mark.usefixtures("_small_sample")
def test_examples_are_simulated_and_leave_the_users_photos_alone(admin_client, researcher_client):
    own = make_category("tulip", 3, scene="sailboat")
    make_run(own, "mine", list(own.pool()))
    for goal in GOALS:
        page = see_example(admin_client, goal).text
        assert "This example is made of drawings" in page, Demo.objects.last().error
        assert ("Drawn sample" if goal == "find" else "raters are simulated") in page
        assert f'href="/guide/{goal}/example/"' in researcher_client.get(f"/guide/{goal}/").text

    assert (own.photos.count(), own.runs.count()) == (3, 1)
    assert Category.objects.get(is_sample=True).name == "tulip (sample)"
    assert not Study.objects.filter(categories__source=own).exists()
    answered = [study for study in Study.objects.all() if study.answers(everyone=True).exists()]
    assert [study.simulated for study in answered] == [True] * 3
    assert "Latest studies" not in admin_client.get("/guide/judge/").text


@pytest.mark.usefixtures("_small_sample")
def test_an_example_is_made_once_and_again_after_it_is_deleted(admin_client):
    admin_client.post("/guide/compare/example/")
    see_example(admin_client, "compare")
    see_example(admin_client, "compare")
    assert Demo.objects.count() == 1
    admin_client.post(f"/studies/{Demo.objects.get().study_id}/delete/")
    assert not Study.objects.filter(simulated=True).exists()
    assert "Latest studies" not in admin_client.get("/guide/compare/").text
    assert admin_client.get("/guide/compare/example/").url == "/guide/compare/"
    assert "raters are simulated" in see_example(admin_client, "compare").text


@pytest.mark.usefixtures("_small_sample")
def test_an_example_stops_with_a_job_that_it_waits_for_and_can_be_retried(admin_client):
    admin_client.post("/guide/find/example/")
    execution.perform(Chunk.objects.get().pk, "test")
    queue.cancel(Import.objects.get())
    work_off()
    assert "it was cancelled" in admin_client.get("/guide/find/example/").text
    assert "Drawn sample" in see_example(admin_client, "find").text


@pytest.mark.parametrize(
    ("page", "reached"),
    [("/studies/", "/studies/"), ("//elsewhere.invalid/", "/"), ("studies", "/"), ("", "/")],
)
def test_a_login_link_leads_only_to_a_page_of_this_site(client, page, reached):
    link = urlsplit(admin_login_link(page))
    assert client.post(f"{link.path}?{link.query}").url == reached


@pytest.fixture
def command(monkeypatch, tmp_path, capsys):
    """Runs a goal's command up to where it would serve, and gives all that it printed."""
    supervisor = SimpleNamespace(tend_forever=lambda: None)
    for module in (serving, label):
        monkeypatch.setattr(module, "serving_as_asked", lambda options: nullcontext(supervisor))
    monkeypatch.setattr(serving, "wait", lambda jobs, _: work_off(*jobs))
    monkeypatch.chdir(tmp_path)

    def run(*words):
        call_command(*words)
        return "".join(capsys.readouterr())

    return run


def test_judge_opens_a_study_of_the_uploaded_methods_alone(command, tmp_path):
    other = make_category("balloon", 2)
    make_run(other, "earlier", list(other.pool()))
    write_photos(tmp_path / "picks/ours", ("tulip", "sailboat"), 3)
    write_photos(tmp_path / "picks/base", ("tulip",), 2)
    printed = command("judge", "picks")
    study = Study.objects.get(status=Study.Status.OPEN)
    assert sorted(map(str, study.arms.all())) == ["base", "ours"]
    assert list(map(str, study.categories.all())) == ["tulip"]
    assert "Left out “sailboat”" in printed
    assert f"/join/{study.code}/" in printed


def test_compare_goes_on_with_its_study_but_not_with_another_folders(command, tmp_path):
    for experiment in ("one", "two"):
        stand_ins.write_outputs(tmp_path / experiment)
    command("compare", "one/outputs", "--prompts", "one/prompts.csv")
    assert "Going on with “Models in one/outputs”" in command("compare", "one/outputs")
    command("compare", "two/outputs", "--kind", "scales")
    assert sorted(Study.objects.values_list("kind", "status")) == [
        ("pairs", "open"),
        ("scales", "open"),
    ]
    with pytest.raises(UserError, match="another sort"):
        command("judge", "one/outputs", "--name", "Models in one/outputs")


def test_label_adds_photos_and_leads_to_labelling_them(command, tmp_path, admin_client):
    write_photos(tmp_path / "photos", ("tulip",), 3)
    assert "?next=/guide/label/" in command("label", "photos")
    assert not Run.objects.exists()
    start = re.search(r'href="([^"]*)">tulip', admin_client.get("/guide/label/").text)
    assert admin_client.post(start[1], {"download": "no"}, follow=True).status_code == 200
    assert Study.objects.get().items.count() == 3
