"""Which network addresses a URL from a user or a service may reach."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

Network = IPv4Network | IPv6Network

NAT64 = IPv6Network("64:ff9b::/96")
GLOBAL_UNICAST = IPv6Network("2000::/3")
# Special-purpose blocks that some versions of `ipaddress` count as global.
SPECIAL = (IPv4Network("192.0.0.0/24"), IPv4Network("192.88.99.0/24"), IPv6Network("2001::/23"))


def may_reach(address: str, allowed: Sequence[Network] = ()) -> bool:
    """Whether an IP address is public, or in a network that the operator allows."""
    ip = _unwrapped(ip_address(address))
    if any(ip in network for network in allowed):
        return True
    special = ip.is_multicast or any(ip in network for network in SPECIAL)
    return ip.is_global and not special and (ip.version == 4 or ip in GLOBAL_UNICAST)


def _unwrapped(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one leads to, if it is only a wrapper."""
    if isinstance(ip, IPv4Address):
        return ip
    return IPv4Address(ip.packed[-4:]) if ip in NAT64 else ip.ipv4_mapped or ip.sixtofour or ip
