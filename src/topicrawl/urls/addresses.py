"""Which IP addresses a crawl may connect to."""

import ipaddress
from collections.abc import Iterable, Mapping

PUBLIC = "public"
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_IPV4_COMPATIBLE = ipaddress.ip_network("::/96")


def is_address(hostname: str) -> bool:
    try:
        ipaddress.ip_address(hostname)
    except ValueError:
        return False
    return True


def kind_of(address: str) -> str:
    """One of public, loopback, link-local and private (which takes in all that is not routed on the internet)."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address) and not ip.is_loopback:
        if ip in _NAT64 or ip in _IPV4_COMPATIBLE:
            ip = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF)
        elif ip.is_site_local:
            return "private"
        else:
            ip = ip.ipv4_mapped or ip.sixtofour or ip
    if ip.is_loopback or ip.is_unspecified:
        return "loopback"
    if ip.is_link_local:
        return "link-local"
    return PUBLIC if ip.is_global and not ip.is_multicast else "private"


class AddressGuard:
    """Keeps a crawl of the public web away from the machine and the network that it runs on.

    A host that the user gave may be anywhere, but is pinned to the kinds of address that it first had, so that its DNS
    cannot turn inward later. If none of those hosts is public, the crawl is an internal one, and may reach other
    addresses of their kinds.
    """

    def __init__(self, given_hosts: Iterable[str], pinned: Mapping[str, list[str]], *, allow_all: bool) -> None:
        self._given = set(given_hosts)
        self._allow_all = allow_all
        self.pinned = dict(pinned)
        self._start_kinds = {kind for kinds in pinned.values() for kind in kinds}

    def pin(self, pinned: Mapping[str, list[str]]) -> None:
        """Also what a guard on another machine has found. The first word on a host holds."""
        for host in [own for own in pinned if own not in self.pinned]:
            self.pinned[host] = pinned[host]
            self._start_kinds.update(pinned[host])

    def allowed(self, host: str, addresses: list[str]) -> list[str]:
        """Those of a host's addresses that may be connected to."""
        kinds = [kind_of(address) for address in addresses]
        if host in self._given:
            self.pin({host: sorted(set(kinds))})
        permitted = {PUBLIC, *self.pinned.get(host, ()), *(() if PUBLIC in self._start_kinds else self._start_kinds)}
        return [address for address, kind in zip(addresses, kinds, strict=True) if self._allow_all or kind in permitted]
