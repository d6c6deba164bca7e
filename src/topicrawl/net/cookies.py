"""Cookies, kept per site as a browser would, in a form that can be stored and replayed."""

import re
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from email.message import Message
from http.cookiejar import CookieJar, DefaultCookiePolicy
from operator import attrgetter
from types import SimpleNamespace
from urllib.request import Request

from topicrawl.urls.parsing import host_of, path_of
from topicrawl.urls.scope import site_of

MAX_COOKIES_A_SITE = 180  # As in browsers.
_MAX_JARS = 5000
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_VERSION = re.compile(r";\s*(?:version|port)\s*=[^;]*", re.IGNORECASE)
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
    """One jar per site, so that no cookie reaches another site, whatever domain it claims.

    The jar is Python's. aiohttp's takes the quotes off a value, and sends only one of the cookies that share a name.
    """

    def __init__(
        self, saved: Callable[[str], Iterable[SetCookie]], given: Mapping[str, list[SetCookie]] | None = None
    ) -> None:
        """`saved` gives a site's earlier cookies, and `given` has the user's own. The later of two holds."""
        self._saved, self._given = saved, given or {}
        self._jars: OrderedDict[str, CookieJar] = OrderedDict()

    def header_for(self, url: str) -> str:
        if not (jar := self._jar(url)):
            return ""
        jar.add_cookie_header(request := Request(url))
        return request.get_header("Cookie", "")

    def receive(self, url: str, headers: list[str]) -> None:
        jar = self._jar(url)
        for header in headers:
            _add(jar, url, header)
        if len(jar) > MAX_COOKIES_A_SITE:  # It is made anew, from the latest.
            del self._jars[site_of(url)]

    def _jar(self, url: str) -> CookieJar:
        site = site_of(url)
        if site not in self._jars:
            policy = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
            jar = self._jars[site] = CookieJar(policy)
            for cookie in sorted([*self._saved(site), *self._given.get(site, ())], key=attrgetter("received_at")):
                _add(jar, cookie.url, _aged(cookie))
            if len(self._jars) > _MAX_JARS:
                self._jars.popitem(last=False)
        self._jars.move_to_end(site)
        return self._jars[site]


def _add(jar: CookieJar, url: str, header: str) -> None:
    """One with a control character in it is ignored, as in browsers. Its Version would make the jar add quotes."""
    if not _CONTROL.search(header):
        message = Message()
        message["Set-Cookie"] = _VERSION.sub("", header)
        jar.extract_cookies(SimpleNamespace(info=lambda: message), Request(url))  # type: ignore[arg-type]


def _aged(cookie: SetCookie) -> str:
    age = int(time.time() - cookie.received_at)
    return _MAX_AGE.sub(lambda match: f"{match[1]}{max(0, int(match[2]) - age)}", cookie.header)
