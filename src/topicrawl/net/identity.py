"""Who we are to each site: its cookies, and the user's secrets for it. Fetchers keep none of this."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from topicrawl.net.cookies import SetCookie, SiteCookies
from topicrawl.net.messages import Ask, Response
from topicrawl.urls.parsing import origin_of


@dataclass(frozen=True, slots=True)
class Credentials:
    headers: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)
    """By origin."""
    cookies: dict[str, list[SetCookie]] = field(default_factory=dict, repr=False)
    """By site."""

    def headers_for(self, url: str) -> dict[str, str]:
        return dict(self.headers.get(origin_of(url), {}))


class Identity:
    def __init__(self, credentials: Credentials, saved: Callable[[str], Iterable[SetCookie]]) -> None:
        self._credentials, self._cookies = credentials, SiteCookies(saved, credentials.cookies)

    def sign(self, ask: Ask) -> Ask:
        if ask.is_anonymous:
            return ask
        secrets = self._credentials.headers_for(ask.url)
        if cookie := "; ".join(filter(None, [secrets.get("Cookie"), self._cookies.header_for(ask.url)])):
            secrets["Cookie"] = cookie
        return replace(ask, secrets=secrets) if secrets else ask

    def note(self, response: Response) -> None:
        if cookies := [value for name, value in response.headers if name == "set-cookie"]:
            self._cookies.receive(response.url, cookies)
