import os
import signal
import time
from itertools import pairwise

import pytest

from pipeline.errors import UserError
from pipeline.imports import downloading, sites
from pipeline.imports.launch import keep_arrived, launch_flowers
from pipeline.imports.rate_limits import web_client
from pipeline.imports.searching import launch_search
from pipeline.imports.sites import limit_of
from pipeline.jobs import queue
from pipeline.jobs.waiting import wait
from pipeline.models import Import, Photo, RequestSlot
from pipeline.sources import flowers
from pipeline.sources.services import SERVICES, commons
from pipeline.sources.services.base import Search
from tests.importing import add, pools, reasons
from tests.mock_web import CUT_OFF, KEY, THROTTLED, WEB_PAGE, picture, reply
from tests.support import eventually, work_off


def search(service, count=100, words="fox", key=KEY, any_licence=False):
    job = launch_search(service, Search(words, count, any_licence, key))
    work_off(job)
    return job


def results(service, words="fox", any_licence=False):
    """Every source that a service lists, in order and once, without downloading."""
    found, cursor = {}, {}
    while cursor is not None:
        page = SERVICES[service].page(web_client(), Search(words, 0, any_licence, KEY), cursor)
        found |= dict.fromkeys(entry.source for entry in page.found)
        cursor = page.following
    return list(found)


def open_ones(pattern, total):
    return [pattern.format(number) for number in range(1, total + 1) if number % 10]


@pytest.mark.parametrize(
    ("service", "credit"),
    [
        ("commons", ("File:3.jpg", "Ann & Bo", "CC BY-SA 4.0", "/wiki/3")),
        ("inaturalist", ("inaturalist:3", "Ann", "CC BY", "inaturalist.org/observations/3")),
        ("flickr", ("flickr:3", "Ann", "CC BY 2.0", "flickr.com/photos/12@N01/3")),
    ],
)
def test_a_search_keeps_rank_and_credit_up_to_its_count(web, service, credit):
    job = search(service, count=5)
    photo = Photo.objects.get(position=3, category__name="fox")
    assert (photo.source, photo.author, photo.licence) == credit[:3]
    assert photo.page.endswith(credit[3])
    assert (photo.image.width, job.totals["added"]) == (48, 5)
    assert all(r.headers["User-Agent"].startswith("Iconic/") for r in web.requests)
    assert KEY not in str(Import.objects.values().get())


@pytest.mark.parametrize(
    ("service", "terms", "line"),
    [
        ("commons", "by-sa/4.0", "Ann & Bo / Wikimedia Commons"),
        ("inaturalist", "by/4.0/", "(c) Ann, some rights reserved (CC BY)"),
        ("flickr", "by/2.0/", "“Fox 1” by Ann, CC BY 2.0"),
    ],
)
def test_a_search_keeps_the_credit_line_and_the_licences_address(web, service, terms, line):
    search(service, count=1)
    photo = Photo.objects.get()
    assert photo.licence_url == f"https://creativecommons.org/licenses/{terms}"
    assert photo.attribution == line


@pytest.mark.parametrize(
    ("service", "closed"), [("commons", "File:10.jpg"), ("flickr", "flickr:10")]
)
def test_only_open_licences_are_taken_unless_asked(web, service, closed):
    assert closed not in results(service)
    assert closed in results(service, any_licence=True)


def test_inaturalist_pages_by_id_and_checks_each_photos_licence(web):
    web.total = 450
    web.faults["/inaturalist/observations"] = [None, reply({"results": [web.observation(1)]})]
    assert results("inaturalist") == [f"inaturalist:{n}" for n in range(1, 451)]
    assert "inaturalist:1000010" in results("inaturalist", any_licence=True)


def test_commons_continues_through_lag_and_waits_as_told(web):
    web.total = 120
    web.faults["/commons"] = [None, reply({"error": {"code": "maxlag"}}, Retry_After=1), WEB_PAGE]
    assert results("commons") == open_ones("File:{}.jpg", 120)
    assert web.requests[2].time - web.requests[1].time >= 1
    assert results("commons", "Category:Foxes") == open_ones("File:{}.jpg", 120)


def test_commons_ends_quietly_at_its_deepest_offset(web):
    web.total = 20_000
    for offset in (9950, 10_000):
        assert commons.page(web_client(), Search("fox", 0), {"gsroffset": offset}).following is None


@pytest.mark.parametrize("undercount", [1, 0.6])
def test_flickr_lists_12000_results_past_its_cap_through_faults(web, undercount):
    web.total, web.undercount = 13_333, undercount
    busy = reply({"stat": "fail", "code": 105})
    web.faults["/flickr"] = [None, web.repeat_flickr_page, busy, None, reply(status=502)] * 6
    found, expected = results("flickr"), open_ones("flickr:{}", 13_333)
    assert found[:4000] == expected[:4000]
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize(
    ("service", "options", "cause"),
    [
        ("flickr", {"key": "wrong"}, "does not accept the API key"),
        ("inaturalist", {"words": "teapot"}, "no living thing called “teapot”"),
        ("commons", {}, "has no photos for “fox”"),
    ],
)
def test_a_fruitless_search_says_why(web, service, options, cause):
    web.total = 0
    assert cause in search(service, **options).error


@pytest.mark.parametrize("options", [{"key": ""}, {"count": 100_001}, {"words": " "}])
def test_an_impossible_search_is_refused_before_any_request(web, options):
    with pytest.raises(UserError):
        search("flickr", **options)
    assert not web.requests


def test_a_placeholder_counts_once_and_dead_links_are_named(web):
    for number, quality in ((2, 80), (3, 80), (4, 60)):
        web.fixed[f"/photos/{number}/medium.jpg"] = reply(picture(99, (96, 64), quality=quality))
    web.fixed["/photos/5/medium.jpg"] = reply(status=410)
    job = search("flickr", count=6)
    assert pools() == {"fox": ["flickr:1", "flickr:2", "flickr:6"]}
    assert "HTTP 410" in reasons(job)["flickr:5"]


@pytest.fixture
def interrupted(web, monkeypatch):
    """A search whose service stopped sending photos after the fourth."""
    monkeypatch.setattr(sites, "MOST_UNANSWERED", 5)
    web.fixed = {f"/photos/{n}/medium.jpg": CUT_OFF for n in range(5, 31)}
    job = add("commons:fox", count=20)
    assert "stopped answering" in job.error
    web.fixed = {}
    return job


def test_the_same_search_resumes_and_fetches_nothing_twice(web, interrupted):
    assert add("commons:fox", count=20) == interrupted
    assert pools() == {"fox": open_ones("File:{}.jpg", 22)}
    assert add("commons:fox", "again", count=21).totals["added"] == 21
    assert set(web.sent.values()) == {1}


def test_an_import_can_finish_with_what_has_arrived(web, interrupted):
    keep_arrived(interrupted)
    work_off(interrupted)
    assert interrupted.totals == {"added": 4, "repeated": 0, "skipped": 16}


def test_a_search_with_a_killed_worker_yields_each_photo_once(web, workers):
    def kill_the_workers(request):
        for worker in list(workers.children.values())[-2:]:
            os.kill(worker.pid, signal.SIGKILL)
        return THROTTLED

    web.total = 300
    web.faults["/photos/101/medium.jpg"] = [kill_the_workers]
    job = launch_search("flickr", Search("fox", 1000, key=KEY))
    eventually(lambda: web.asked("/photos/101/"))
    job.chunks.update(heartbeat="2000-01-01T00:00Z")  # rather than wait out their silence
    wait([job], workers)
    assert pools() == {"fox": open_ones("flickr:{}", 300)}
    assert web.sent.total() <= 270 + 2 * downloading.AT_ONCE


def test_calls_from_different_workers_keep_one_pace(web, monkeypatch):
    monkeypatch.setattr(commons, "CALLS", commons.CALLS._replace(interval=0.1))
    web.total = 200
    results("commons")  # with a new client for each call
    assert min(b.time - a.time for a, b in pairwise(web.requests)) >= 0.1


def test_commons_is_asked_for_two_files_at_a_time(web):
    running, most = set(), []

    def slow(request):
        running.add(request.path)
        time.sleep(0.05)
        most.append(len(running))
        running.remove(request.path)
        return web.photos(request)

    web.fixed = {f"/photos/{n}/medium.jpg": slow for n in range(9)}
    assert search("commons", count=8).totals["added"] == 8
    assert max(most) <= 2


def test_a_table_of_a_services_links_keeps_its_limit():
    assert limit_of(Import(), "https://thumb.wikimedia.org/a.jpg") == commons.DOWNLOADS
    assert limit_of(Import(), "https://notwikimedia.org/a.jpg").concurrent == 0


def test_a_long_pause_stops_the_import_for_a_later_retry(web):
    web.faults["/commons"] = [reply(status=429, Retry_After=3600)]
    job = search("commons", count=2)
    assert "pause of 60 minutes" in job.error
    RequestSlot.objects.update(free_at=0)
    queue.retry(job)
    work_off(job)
    assert job.totals["added"] == 2


def test_the_flower_set_resumes_and_keeps_its_credit(web, flower_set, admin_client):
    web.faults["/flowers.tgz"] = [None, reply(status=404)]
    for _ in range(2):
        admin_client.post("/add/flowers/")
        work_off()
    assert len(web.requests) == len(flowers.piece_starts()) + 1
    assert set(Photo.objects.values_list("category__name", "author", "page", "licence")) == {
        ("daisy", "A - B", "https://a/1", "CC BY 2.0"),
        ("roses", "C", "https://a/2", "CC BY 2.0"),
    }


def test_a_flower_set_with_another_digest_is_refused(web, flower_set):
    web.faults["/flowers.tgz"] = [reply(bytes(300), 206)]
    work_off(job := launch_flowers())
    assert ("differs from the published" in job.error, pools()) == (True, {})
    work_off(job := launch_flowers())
    assert job.totals["added"] == 2
