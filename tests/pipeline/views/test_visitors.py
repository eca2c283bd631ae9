import pytest

from pipeline.views.visitors import visitor_address

FORGED = {"X-Forwarded-For": "192.0.2.66, 192.0.2.1", "Cf-Connecting-Ip": "192.0.2.2"}


@pytest.mark.parametrize(
    ("behind_proxy", "peer", "port", "address"),
    [
        (False, "127.0.0.1", "8000", "127.0.0.1"),
        (False, "198.51.100.5", "8000", "198.51.100.5"),
        (True, "127.0.0.1", "8000", "192.0.2.1"),
        (True, "::ffff:127.0.0.1", "8000", "192.0.2.1"),
        (True, "10.0.0.5", "8000", "10.0.0.5"),
        (False, "127.0.0.1", "9000", "192.0.2.2"),
        (False, "2001:db8:0:1:a:b:c:d", "8000", "2001:db8:0:1::/64"),
    ],
)
def test_only_the_fronts_own_word_counts(rf, settings, behind_proxy, peer, port, address):
    settings.BEHIND_PROXY, settings.SHARED_PORT = behind_proxy, "9000"
    request = rf.get("/", headers=FORGED, REMOTE_ADDR=peer, SERVER_PORT=port)
    assert visitor_address(request) == address


@pytest.mark.parametrize("said", ["", "unknown", "192.0.2.1,"])
def test_a_proxy_that_names_nobody_counts_as_one_visitor(rf, settings, said):
    settings.BEHIND_PROXY = True
    assert visitor_address(rf.get("/", headers={"X-Forwarded-For": said})) == "127.0.0.1"
