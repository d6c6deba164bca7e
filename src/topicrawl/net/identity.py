"""Who we are to each site: its cookies, and the user's secrets for it. Fetchers keep none of this."""

from dataclasses import dataclass, field, replace
from typing import Protocol

from topicrawl.net.cookies import SetCookie, SiteCookies
from topicrawl.net.messages import HttpRequest, Response
from topicrawl.urls.parsing import origin_of


@dataclass(frozen=True, slots=True)
class Credentials:
    headers: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)
    """By origin."""
    cookies: dict[str, list[SetCookie]] = field(default_factory=dict, repr=False)
    """By site."""

    def headers_for(self, url: str) -> dict[str, str]:
        return dict(self.headers.get(origin_of(url), {}))


class SavedCookies(Protocol):
    def cookies(self, site: str) -> list[SetCookie]: ...

    def add_cookies(self, response: Response) -> None: ...


class Identity:
    def __init__(self, credentials: Credentials, saved: SavedCookies) -> None:
        self._credentials = credentials
        self._saved = saved
        self._cookies = SiteCookies(saved.cookies, credentials.cookies)

    def sign(self, request: HttpRequest) -> HttpRequest:
        if request.is_anonymous:
            return request
        secrets = self._credentials.headers_for(request.url)
        if cookie := "; ".join(filter(None, [secrets.get("Cookie"), self._cookies.header_for(request.url)])):
            secrets["Cookie"] = cookie
        return replace(request, secrets=secrets) if secrets else request

    def note(self, response: Response) -> None:
        if cookies := [value for name, value in response.headers if name == "set-cookie"]:
            self._cookies.receive(response.url, cookies)
            self._saved.add_cookies(response)
