"""Sites that throttle, refuse or ask for a pause."""

import subprocess
from ipaddress import ip_network

import django_rq
import pytest
from django.utils import timezone

from iconic_site.deletion.launch import launch_deletion
from pipeline.imports import downloading, originals, rate_limits
from pipeline.imports.launch import keep_arrived, launch_flowers
from pipeline.imports.sources import launch_source
from pipeline.jobs import execution, queue, supervisor
from pipeline.jobs.waiting import wait
from pipeline.models import Category, Chunk, Image, Import, Photo, RequestSlot
from tests.importing import add, pools, reasons, write
from tests.mock_web import MockWeb, picture, reply
from tests.support import eventually, make_category, work_off

TEN_MINUTES = reply(status=429, Retry_After=600)
FORBIDDEN = reply(status=403)


def let_time_pass():
    RequestSlot.objects.update(free_at=timezone.now().timestamp())
    Chunk.objects.exclude(not_before=None).update(not_before=timezone.now())


def sit_out_pauses(job):
    for _ in range(20):
        let_time_pass()
        work_off(job)
    return job


def answer_for(web, numbers, answer):
    web.fixed |= {f"/photos/{n}/medium.jpg": answer for n in numbers}


@pytest.fixture
def links(web):
    return lambda count: [web.photo_url(n) for n in range(1, count + 1)]


@pytest.mark.parametrize(
    ("answer", "cause", "most"),
    [
        (reply(status=429), "too many requests", 8),
        (TEN_MINUTES, "too many requests", 8),
        (reply(status=503, Retry_After=30), "too many requests", 8),
        (FORBIDDEN, "HTTP 403", 10),
        (reply(status=503), "HTTP 503", 30),
    ],
)
@pytest.mark.parametrize("count", [8, 40])
def test_a_site_that_refuses_everything_is_asked_little_and_loses_nothing(
    web, add_links, links, answer, cause, most, count
):
    web.photos = answer
    job = sit_out_pauses(add_links(*links(count)))
    assert (job.status, reasons(job)) == ("failed", {})
    assert cause in job.error
    assert len(web.requests) <= most
    del web.photos
    queue.retry(job)
    assert sit_out_pauses(job).totals["added"] == count


@pytest.mark.parametrize("answer", [reply(status=429), FORBIDDEN])
def test_a_search_that_is_refused_midway_goes_on_when_it_is_repeated(web, answer):
    answer_for(web, range(5, 31), answer)
    job = sit_out_pauses(add("commons:fox", count=20))
    assert "Finish with what has arrived" in job.error
    assert reasons(job) == {}
    web.fixed = {}
    assert add("commons:fox", count=20) == job
    assert sit_out_pauses(job).totals["added"] == 20
    assert set(web.sent.values()) == {1}


def test_a_service_that_keeps_throttling_its_search_is_left_alone(web):
    web.fixed["/commons"] = reply(status=429)
    job = sit_out_pauses(add("commons:fox"))
    assert ("too many requests" in job.error, len(web.requests)) == (True, 5)


@pytest.mark.parametrize(
    "forbidden", [[1], [30], [29, 30], range(1, 13), range(10, 22), range(1, 30, 2)], ids=str
)
def test_forbidden_links_of_a_working_site_are_only_skipped(web, add_links, links, forbidden):
    answer_for(web, forbidden, FORBIDDEN)
    for _ in range(2):  # the second time, they are all that is asked for
        job = add_links(*links(30))
        assert (job.status, set(reasons(job))) == ("done", set(map(web.photo_url, forbidden)))
    assert all("HTTP 403" in reason for reason in reasons(job).values())
    assert (len(pools()["fox"]), set(web.sent.values())) == (30 - len(forbidden), {1})


def test_a_lone_forbidden_link_is_asked_for_once(web, add_links):
    web.photos = FORBIDDEN
    assert (add_links(web.photo_url(1)).totals["skipped"], len(web.requests)) == (1, 1)


def test_links_that_stay_forbidden_while_others_work_are_skipped_at_a_retry(web, add_links, links):
    answer_for(web, range(11, 41), FORBIDDEN)
    assert add_links(*links(40)).status == "failed"
    assert add_links(*links(40)).totals == {"added": 10, "repeated": 0, "skipped": 30}


def test_a_short_spell_of_refusals_loses_nothing(web, add_links, links, monkeypatch):
    monkeypatch.setattr(downloading, "AT_ONCE", 1)  # so that they come in a row
    for number in range(1, 7):
        web.faults[f"/photos/{number}/medium.jpg"] = [FORBIDDEN]
    assert add_links(*links(30)).totals["added"] == 30


def test_one_link_that_is_always_throttled_holds_up_no_other(web, add_links, links):
    answer_for(web, [1], reply(status=429))
    job = sit_out_pauses(add_links(*links(20)))
    assert job.totals == {"added": 19, "repeated": 0, "skipped": 1}


@pytest.mark.parametrize("answer", [reply(status=429), FORBIDDEN])
def test_one_sites_outage_does_not_keep_the_others_photos_out(
    web, add_links, links, settings, monkeypatch, answer
):
    monkeypatch.setattr(originals, "DOWNLOADS_A_CHUNK", 40)
    settings.ALLOWED_NETWORKS = [ip_network("127.0.0.0/30")]
    with MockWeb("127.0.0.2") as down:
        down.photos = answer
        urls = [*map(down.photo_url, range(100, 175)), *links(5)]
        job = sit_out_pauses(add_links(*urls))
        assert (job.totals["added"], len(down.requests) <= 20) == (5, True)
        assert all("again later" in reason for reason in reasons(job).values())
        del down.photos
        assert sit_out_pauses(add_links(*urls)).totals["added"] == 75


def test_one_pause_postpones_all_of_a_sites_chunks_at_once(web, links, tmp_path, monkeypatch):
    monkeypatch.setattr(originals, "DOWNLOADS_A_CHUNK", 2)
    web.photos = TEN_MINUTES
    write(tmp_path, {"fox.csv": "\n".join(["URL", *links(10)])})
    job = launch_source(str(tmp_path / "fox.csv"))
    while not job.postponed_chunk:
        execution.perform(execution.ready_chunks()[0].pk, "test")
    assert not execution.ready_chunks()


def test_pauses_long_ago_do_not_count_towards_an_outage(web):
    RequestSlot.objects.create(site="Wikimedia Commons", number=0, free_at=1, pauses=9)
    web.faults["/commons"] = [TEN_MINUTES]
    assert sit_out_pauses(add("commons:fox", count=1)).status == "done"


@pytest.fixture(params=["search", "downloads", "flowers"])
def paused(request, web, flower_set):
    """An import that was told to wait ten minutes, and by whom."""
    path, who = {
        "search": ("/commons", "Wikimedia Commons"),
        "downloads": ("/photos/2/medium.jpg", "Wikimedia’s file server"),
        "flowers": ("/flowers.tgz", "The flower set"),
    }[request.param]
    web.faults[path] = [TEN_MINUTES]
    is_flowers = request.param == "flowers"
    work_off(job := launch_flowers() if is_flowers else launch_source("commons:fox", count=2))
    return job, who


def test_a_pause_is_shown_and_kept_through_a_retry(web, paused, admin_client):
    job, who = paused
    until, asked = job.postponed_chunk.not_before, len(web.requests)
    assert 590 < (until - timezone.now()).total_seconds() <= 601
    queue.cancel(job)
    queue.retry(job)
    work_off(job)
    for url in (job.get_absolute_url(), f"/jobs/{job.pk}/progress/"):
        page = admin_client.get(url).text
        assert who in page
        assert f"asked for a pause until {until:%H:%M:%S} UTC" in page
    assert len(web.requests) == asked
    assert sit_out_pauses(job).totals["added"] == 2


def test_an_import_can_finish_with_what_has_arrived_during_a_pause(web):
    answer_for(web, range(4, 31), TEN_MINUTES)
    job = add("commons:fox", count=20)
    arrived = job.arrivals.filter(state="stored").count()
    keep_arrived(job)
    work_off(job)
    assert (job.status, job.totals["added"]) == ("done", arrived)


def test_a_category_deleted_during_its_imports_pause_stays_deleted(web):
    category, web.faults["/commons"] = make_category("tulip", 2), [TEN_MINUTES]
    job = add("commons:tulip", count=2)
    work_off(launch_deletion(category))
    assert (sit_out_pauses(job).totals["skipped"], pools()) == (2, {})
    assert add("commons:tulip", count=2).totals["added"] == 2


def test_an_erased_photo_stays_out_of_a_repeated_search(web):
    add("commons:fox", count=3)
    work_off(launch_deletion(photo := Photo.objects.earliest("pk"), everywhere=True))
    job = add("commons:fox", count=3)
    assert "It was erased" in reasons(job)[photo.source]
    assert (len(pools()["fox"]), Image.objects.count()) == (2, 2)


def test_the_one_worker_does_other_jobs_during_a_pause_which_outlives_its_queue(
    web, tmp_path, monkeypatch
):
    monkeypatch.setattr(supervisor, "TEND_SECONDS", 0.1)
    web.faults["/commons"] = [TEN_MINUTES]
    with supervisor.supervising(1) as worker:
        job = launch_source("commons:fox", count=2)
        eventually(lambda: job.postponed_chunk)
        folder = write(tmp_path / "owl", {"a.jpg": picture(77)})
        wait([launch_source(str(folder)), launch_deletion(make_category("tulip", 2))], worker)
        assert (pools(), len(web.requests)) == ({"owl": ["a.jpg"]}, 1)
        django_rq.get_connection().flushall()
        let_time_pass()
        wait([job], worker)
    assert job.totals["added"] == 2


def test_the_terminal_names_a_pause_and_a_restart_goes_on_after_it(web, commands):
    web.faults["/commons"] = [TEN_MINUTES]
    commands.environment |= web.environment
    arguments = ("add", "commons:fox", "--count", 2, "--workers", 1)
    with subprocess.Popen(
        commands.command(*arguments), env=commands.environment, stderr=subprocess.PIPE, text=True
    ) as command:
        said = next(line for line in command.stderr if "pause" in line)
        command.kill()
    until = Import.objects.get().postponed_chunk.not_before
    assert f"Wikimedia Commons asked for a pause until {until:%H:%M:%S} UTC" in said
    let_time_pass()
    assert "2 added" in commands.run(*arguments).stderr


def test_an_absurd_pause_is_cut_to_a_day(web):
    web.faults["/commons"] = [reply(status=429, Retry_After=10**30)]
    assert "asks for a pause" in add("commons:fox").error
    longest = RequestSlot.objects.latest("free_at").free_at - timezone.now().timestamp()
    assert longest <= rate_limits.LONGEST_PAUSE


def test_a_link_that_a_deleted_category_shared_serves_only_the_other(web, tmp_path):
    link = f"{web.url}/photos/1/medium.jpg"
    table = write(tmp_path, {"t.csv": f"category,url\nsofa,{link}\ndog,{link}"}) / "t.csv"
    sofa, web.faults["/photos/1/medium.jpg"] = Category.objects.create(name="sofa"), [TEN_MINUTES]
    job = add(table)
    work_off(launch_deletion(sofa))
    sit_out_pauses(job)
    assert pools() == {"dog": [link]}
    add(table, again=True)
    assert pools() == {"dog": [link]}
