"""How a fetcher connects. All of it is plain data."""

import ipaddress
import urllib.request
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from topicrawl.urls.parsing import host_of, hostname_of

DIRECT = "none"


@dataclass(frozen=True, slots=True)
class FetchOptions:
    user_agent: str
    timeout: float = 60.0
    headers: dict[str, str] = field(default_factory=dict)
    """For every site."""
    proxies: dict[str, str] = field(default_factory=dict, repr=False)
    """By scheme, and under "no" the hosts that are reached directly. With "system", the system knows those."""
    authorities: str | bytes | None = None
    """Certificates to trust besides the system's, as PEM or DER."""
    custom_types: frozenset[str] = frozenset()
    """The media types that the user has readers for."""

    def proxy_for(self, url: str) -> str | None:
        proxy = self.proxies.get(url.partition(":")[0])
        if proxy is None or _is_exempt(url, self.proxies.get("no", "")):
            return None
        return None if "system" in self.proxies and _is_exempt_by_system(host_of(url)) else proxy


@lru_cache(maxsize=10_000)
def _is_exempt_by_system(host: str) -> bool:
    return bool(urllib.request.proxy_bypass(host))


def _is_exempt(url: str, exempt: str) -> bool:
    """Besides names, the list may have ranges of addresses, as curl allows."""
    for entry in exempt.split(","):
        with suppress(ValueError):
            if ipaddress.ip_address(hostname_of(url)) in ipaddress.ip_network(entry.strip(), strict=False):
                return True
    bypass = urllib.request.proxy_bypass_environment  # type: ignore[attr-defined]
    return bool(exempt and bypass(host_of(url), {"no": exempt.replace("*.", ".")}))
