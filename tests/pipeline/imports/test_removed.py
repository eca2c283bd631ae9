"""Links that redirect: to a host's placeholder, or to their photo."""

import pytest

from pipeline.imports import originals
from pipeline.imports.removed import REMOVED
from tests.importing import add, pools, reasons
from tests.mock_web import card, picture, reply


def redirect(web, links, target, data):
    web.fixed[target.partition("?")[0]] = reply(data)
    web.fixed |= {link: reply(status=302, Location=target) for link in links}
    return [web.url + link for link in links]


@pytest.mark.parametrize(
    ("target", "data"),
    [
        ("/pw/images/en-us/photo_unavailable.png", picture(99)),
        ("/images/photo_unavailable_l.gif?from=101_ab12_z.jpg", picture(99)),
        ("/removed.png", picture(99)),
        ("/static/Image-Not-Found-500x375.jpg", picture(99)),
        ("/assets/a81f.png", card()),
        ("/errors/101_ab12_z.jpg", card("JPEG")),
        ("/img/404.jpg", card("JPEG")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_removed_photo_is_skipped_as_removed(web, add_links, target, data):
    (link,) = redirect(web, ["/7/101_ab12_z.jpg"], target, data)
    for _ in range(2):
        assert reasons(add_links(link, web.photo_url(1))) == {link: REMOVED}
    assert pools() == {"fox": [web.photo_url(1)]}


@pytest.mark.parametrize(("count", "data"), [(2, card("JPEG")), (7, picture(99))], ids=["2", "7"])
def test_a_picture_at_which_several_links_end_is_a_placeholder(
    web, add_links, monkeypatch, count, data
):
    monkeypatch.setattr(originals, "DOWNLOADS_A_CHUNK", 1)
    links = redirect(web, [f"/p/{n}.jpg" for n in range(count)], "/static/x.jpg", data)
    assert reasons(add_links(*links, web.photo_url(1))) == dict.fromkeys(links, REMOVED)
    assert reasons(add_links(links[0])) == {links[0]: REMOVED}
    assert pools() == {"fox": [web.photo_url(1)]}


@pytest.mark.parametrize(
    ("links", "target", "data"),
    [
        (["/a/fox.jpg", "/b/fox.jpg", "/c/fox.jpg"], "/new/fox.jpg", picture(1)),
        (["/short/a", "/short/b"], "/cdn/9f3c.jpg", picture(1)),
        (["/id/5"], "/cdn/missing-cat.jpg", picture(1)),
        (["/id/5"], "/cdn/404.jpg", picture(1)),
        (["/id/5"], "/iiif/5/full/max/0/default.jpg", picture(1)),
        (["/old/removed.jpg"], "/new/removed.jpg", picture(1)),
        (["/a/fox.jpg"], "/cdn/9f3c.png", picture(1, format="PNG")),
        (["/signs/stop.png"], "/blobs/403/a404f", card()),
        (["/signs/stop.jpg"], "/signs/stop.png", card()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_photo_behind_an_honest_redirect_is_kept(web, add_links, links, target, data):
    urls = redirect(web, links, target, data)
    for _ in range(2):
        assert reasons(add_links(*urls)) == {}
    assert pools() == {"fox": urls[:1]}


def test_a_search_skips_a_removed_photo_and_takes_it_once_it_is_back(web):
    redirect(web, ["/photos/2/medium.jpg"], "/photo_unavailable.png", card())
    assert reasons(add("commons:fox", count=3)) == {"File:2.jpg": REMOVED}
    web.fixed = {}
    assert add("commons:fox", count=3).totals == {"added": 1, "repeated": 2, "skipped": 0}
