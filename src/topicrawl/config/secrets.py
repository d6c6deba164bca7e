"""Reads the options that say who we are, and binds each secret to the site that it is for."""

import base64
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from topicrawl.config.connection import proxy_url
from topicrawl.config.cookie_file import read_cookies
from topicrawl.config.settings import Settings
from topicrawl.errors import InputError
from topicrawl.net.identity import Credentials
from topicrawl.net.options import DIRECT
from topicrawl.urls.addresses import is_address
from topicrawl.urls.parsing import host_of, hostname_of, origin_of, parse_typed
from topicrawl.urls.scope import site_of

_HARMLESS = ("Accept", "Accept-Language", "Cache-Control", "Dnt", "From")
_OURS = ("Host", "Connection", "Content-Length", "Transfer-Encoding", "Accept-Encoding", "Range", "User-Agent")
_HEADER = re.compile(r"(?:(\S*[.\d]\S*[^\s:]|localhost) +)?([\w-]+) *:(.*)", re.ASCII | re.DOTALL)
_SOUNDS_SECRET = re.compile("auth|key|token|secret|cookie|session|pass", re.IGNORECASE)
_USER = re.compile(r"(?i)^(\s*https?://)([^/?#]*)@")


@dataclass(slots=True)
class Secrets:
    """These are never stored."""

    headers: list[tuple[str, str, str]] = field(default_factory=list, repr=False)
    """A URL of the site, or "" for the start URLs; a name; and a value."""
    proxy: str | None = field(default=None, repr=False)
    options: set[str] = field(default_factory=set)
    """Those that gave them."""
    _passwords: set[str] = field(default_factory=set, repr=False)

    def take_url(self, typed: str) -> str:
        """Returns it without any user name and password."""
        if match := _USER.match(typed):
            typed = match[1] + typed[match.end() :]
            self._add_login(parse_typed(typed), unquote(match[2]))
        return typed

    def take_auth(self, text: str) -> None:
        if ":" not in text:
            raise InputError("--auth takes a user name and a password, as in: --auth ana:secret")
        self._add_login("", text)

    def take_header(self, text: str) -> str | None:
        """Returns one that is no secret, and is for every site."""
        match = _HEADER.fullmatch(text.strip())
        if not match or not match[3].strip().isprintable():
            raise InputError('A --header is one line, as in "Accept-Language: hi" or "example.org X-Api-Key: abc".')
        if (name := match[2].title()) in _OURS:
            remedy = "Use --user-agent." if name == "User-Agent" else "Leave it out."
            raise InputError(f"The header {name} is the crawler's own. {remedy}")
        if name in _HARMLESS and not match[1]:
            return f"{name}: {match[3].strip()}"
        self._add("headers", parse_typed(match[1]) if match[1] else "", name, match[3].strip())
        return None

    def take_proxy(self, text: str) -> str | None:
        """Returns one that has no password."""
        if text == DIRECT or "@" not in (proxy := proxy_url(text, "--proxy")):
            return text
        self.proxy = proxy
        self.options.add("proxy")
        return None

    def values(self) -> set[str]:
        """Each spelling of each secret, to keep it out of the log."""
        found = {value for _, _, value in self.headers} | self._passwords
        if self.proxy:
            found |= {self.proxy, urlsplit(self.proxy).password or ""}
        return {spelling for value in found for spelling in (value, value.rpartition(" ")[2]) if spelling}

    def _add_login(self, url: str, user_and_password: str) -> None:
        self._passwords.add(user_and_password.partition(":")[2])
        self._add("auth", url, "Authorization", _basic(user_and_password))

    def _add(self, option: str, url: str, name: str, value: str) -> None:
        self.headers.append((url, name, value))
        self.options.add(option)


def credentials_of(settings: Settings, secrets: Secrets) -> Credentials:
    starts = settings.urls or settings.example_urls or list(filter(None, [settings.wiki]))
    by_origin: dict[str, dict[str, str]] = defaultdict(dict)
    for url, name, value in secrets.headers:
        if not url and _SOUNDS_SECRET.search(name) and len(set(map(site_of, starts))) > 1:
            raise InputError(
                f"The start URLs are on several sites, and it is not said which is to get {name}. Put a password in "
                'its URL, as in https://ana:secret@example.org, and a host before a header: "example.org Name: value".'
            )
        sites = [start for start in starts if not url or host_of(start) == host_of(url)] or [url]
        for origin in (origin for start in sites for origin in _origins_like(start)):
            by_origin[origin][name] = value
    return Credentials(dict(by_origin), read_cookies(Path(settings.cookies), starts) if settings.cookies else {})


def _origins_like(url: str) -> set[str]:
    """With or without www, and on https; but never on http where it was given for https."""
    if not url:
        return set()
    host = host_of(url)
    twin = host if is_address(hostname_of(url)) else host[4:] if host.startswith("www.") else f"www.{host}"
    return {f"{scheme}://{name}" for scheme in ("https", origin_of(url).partition(":")[0]) for name in (host, twin)}


def _basic(user_and_password: str) -> str:
    return "Basic " + base64.b64encode(user_and_password.encode(errors="replace")).decode()
