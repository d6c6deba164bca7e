"""How far from its start URLs a crawl may go."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Literal

from publicsuffixlist import PublicSuffixList
from xxhash import xxh3_64_intdigest

from topicrawl.urls.addresses import is_address
from topicrawl.urls.parsing import host_of, hostname_of, key_of, origin_of, path_of

ScopeName = Literal["path", "host", "site", "web"]


class Scope:
    """The union of what lies around each start URL. http and https count as the same place."""

    def __init__(self, name: ScopeName, starts: Iterable[str]) -> None:
        self._name = name
        self._sites: set[str] = set()
        self._folders: dict[str, set[str]] = {}  # By host.
        for url in starts:
            self.widen(url)

    def widen(self, url: str) -> None:
        self._sites.add(site_of(url))
        path = path_of(key_of(url)).partition("#")[0]
        folder, _, last = path.rpartition("/")
        # People leave the slash off a folder, so `/docs` and `/3.11` are folders while `/docs/intro.html` is a file.
        is_file = not last or ("." in last and last.rpartition(".")[2][:1].isalpha())
        self._folders.setdefault(host_of(url), set()).add(f"{folder if is_file else path}/")

    def holds(self, url: str) -> bool:
        if self._name != "path":
            return self.holds_host(url)
        return f"{path_of(key_of(url)).partition('#')[0]}/".startswith(tuple(self._folders.get(host_of(url), ())))

    def holds_host(self, url: str) -> bool:
        """Whether any of the URL's host is in scope."""
        if self._name == "site":
            return site_of(url) in self._sites
        return self._name == "web" or host_of(url) in self._folders


def is_public_name(name: str) -> bool:
    """Whether it could be a host's name, as example.org could and report.final could not."""
    return name.replace(".", "").replace("-", "").isalnum() and bool(
        _suffixes().privatesuffix(name, accept_unknown=False)
    )


def site_of(url: str) -> str:
    """The registrable domain; for an IP address or a name such as localhost, the host with its port."""
    return _site_of_origin(origin_of(url))


def shard_of(url: str, count: int) -> int:
    """By its site, since cookies, URL rules and traps are kept by site. This is part of a folder's format."""
    return xxh3_64_intdigest(site_of(url).encode()) % count


@lru_cache(maxsize=20_000)
def _site_of_origin(origin: str) -> str:
    url = f"{origin}/"
    hostname = hostname_of(url)
    return (not is_address(hostname) and _suffixes().privatesuffix(hostname)) or host_of(url)


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()
