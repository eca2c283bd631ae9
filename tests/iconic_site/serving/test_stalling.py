"""The served site, while strangers hold connections to it."""

from contextlib import ExitStack, closing

from tests.drivers.browser import Browser
from tests.drivers.stalling import WAYS, allow_files, stalled
from tests.support import drawn


def test_a_rater_finishes_beside_a_thousand_stalled_connections(site):
    site.upload((data for _, data in drawn("tulip", 30)), categories=1, each=6)
    link = site.create_study("open")
    site.serve("--workers", 0)
    allow_files(1_200)
    with ExitStack() as stack:
        for path in (link, "/login/"):
            for way in WAYS:
                stack.enter_context(stalled(site.port, path, 100, way))
        rater = stack.enter_context(closing(Browser(site.port)))
        rater.connection.timeout = 30  # well before the server gives the others up
        page = rater.open(rater.open(link, {"consent": "on"}).path, {})
        assert rater.send(page.find('<img src="(.*?)"')[0])[1]
        assert not rater.open(page.path, {"photo": page.photos[:2]}).photos
    assert len(site.table("study", "export", "open", "votes")) == 6
    assert " ERROR " not in (site.folder / "iconic.log").read_text()
