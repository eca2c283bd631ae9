from ipaddress import ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.sources.entries import inner_path
from pipeline.sources.web.addresses import may_reach

PRIVATE = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12"
PRIVATE += " 192.0.0.0/24 192.168.0.0/16 198.18.0.0/15 224.0.0.0/3"


@given(st.one_of(st.ip_addresses(network=network) for network in PRIVATE.split()))
def test_private_addresses_are_refused_however_they_are_wrapped(ip):
    six_to_four = f"2002:{ip.packed[:2].hex()}:{ip.packed[2:].hex()}::1"
    for address in (str(ip), f"::ffff:{ip}", f"64:ff9b::{ip}", f"::{ip}", six_to_four):
        assert not may_reach(address)


@pytest.mark.parametrize("address", ["::", "::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff0e::1"])
def test_local_ipv6_addresses_are_refused(address):
    assert not may_reach(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2a02:ec80::1", "64:ff9b::93.184.216.34"])
def test_public_addresses_are_allowed(address):
    assert may_reach(address)


def test_the_operator_opens_only_the_networks_named():
    allowed = [ip_network("10.1.0.0/16")]
    assert may_reach("10.1.2.3", allowed)
    assert not may_reach("10.2.2.3", allowed)


@given(st.lists(st.sampled_from(["a", "..", ".", "", "b\\..", "C:"]), max_size=5).map("/".join))
def test_an_inner_path_is_relative_and_never_climbs(name):
    path = inner_path(name)
    assert path is None or not ({"..", "."} & set(path.split("/")) or path.startswith("/"))
