"""Cookies, kept per site as a browser would, in a form that can be stored and replayed."""

import re
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from aiohttp import CookieJar
from yarl import URL

from topicrawl.urls.parsing import host_of, path_of
from topicrawl.urls.scope import site_of

_MAX_JARS = 5000
_MAX_AGE = re.compile(r"(;\s*max-age\s*=\s*)(\d{1,12})", re.IGNORECASE)
_ATTRIBUTE = re.compile(r";\s*(domain|path)\s*=\s*([^;]*)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class SetCookie:
    """One Set-Cookie header. A later one with the same `identity` replaces it."""

    url: str
    header: str = field(repr=False)
    received_at: float = 0.0

    @property
    def identity(self) -> str:
        stated = {name.lower(): value.strip() for name, value in _ATTRIBUTE.findall(self.header)}
        path = stated.get("path") or path_of(self.url).rpartition("/")[0] or "/"
        return f"{stated.get('domain') or host_of(self.url)} {path} {self.header.partition('=')[0].strip()}"


class SiteCookies:
    """One jar per site, so that no cookie reaches another site, whatever domain it claims."""

    def __init__(
        self, saved: Callable[[str], Iterable[SetCookie]], given: Mapping[str, list[SetCookie]] | None = None
    ) -> None:
        """`saved` gives a site's earlier cookies, and `given` has the user's own. The later of two holds."""
        self._saved, self._given = saved, given or {}
        self._jars: OrderedDict[str, CookieJar] = OrderedDict()

    def header_for(self, url: str) -> str:
        cookies = self._jar(url).filter_cookies(URL(url, encoded=True))
        return "; ".join(f"{name}={morsel.coded_value}" for name, morsel in cookies.items())

    def receive(self, url: str, headers: list[str]) -> None:
        self._jar(url).update_cookies_from_headers(headers, URL(url, encoded=True))

    def _jar(self, url: str) -> CookieJar:
        site = site_of(url)
        if site not in self._jars:
            jar = self._jars[site] = CookieJar(unsafe=True, quote_cookie=False)  # "Unsafe" admits IP addresses.
            for cookie in sorted([*self._saved(site), *self._given.get(site, ())], key=lambda own: own.received_at):
                jar.update_cookies_from_headers([_aged(cookie)], URL(cookie.url, encoded=True))
            if len(self._jars) > _MAX_JARS:
                self._jars.popitem(last=False)
        self._jars.move_to_end(site)
        return self._jars[site]


def _aged(cookie: SetCookie) -> str:
    age = int(time.time() - cookie.received_at)
    return _MAX_AGE.sub(lambda match: f"{match[1]}{max(0, int(match[2]) - age)}", cookie.header)
