import sqlite3
from collections import Counter
from contextlib import closing

from tests.drivers.raters import Crowd, fill, stored_answers
from tests.support import drawn


def test_unruly_crowd_fills_every_quota_exactly_though_the_server_is_killed(site):
    def let_leases_lapse():
        with closing(sqlite3.connect(site.folder / "iconic.sqlite3")) as database, database:
            database.execute("UPDATE evaluation_assignment SET expires = claimed WHERE expires")

    site.upload((photo for _, photo in drawn("tulip", 16)), categories=4, each=4)
    link = site.create_study("Load", "--raters", 15)
    site.serve("--workers", 1)
    crowd = Crowd(site, link, kill_after=12)
    fill(crowd, 30, let_leases_lapse)

    stored = stored_answers(site, "Load")
    assert stored == crowd.acknowledged
    assert list(Counter(category for _, category in stored).values()) == [15] * 4
    assert {"dropouts", "double submissions", "requests cut off"} <= set(crowd.events)
