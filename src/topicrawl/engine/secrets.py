"""Reads the options that say how to connect and who we are, and binds each secret to the site that it is for."""

import base64
import re
import ssl
import time
import urllib.request
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from topicrawl.engine.settings import Settings
from topicrawl.errors import InputError
from topicrawl.genres.files import read_text
from topicrawl.net.cookies import SetCookie
from topicrawl.net.identity import Credentials
from topicrawl.net.options import DIRECT, FetchOptions
from topicrawl.urls.addresses import is_address
from topicrawl.urls.parsing import host_of, hostname_of, origin_of, parse_typed, resolve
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

    def take_url(self, typed: str) -> str:
        """Returns it without any user name and password."""
        if match := _USER.match(typed):
            typed = match[1] + typed[match.end() :]
            self._add("auth", parse_typed(typed), "Authorization", _basic(unquote(match[2])))
        return typed

    def take_auth(self, text: str) -> None:
        if ":" not in text:
            raise InputError("--auth takes a user name and a password, as in: --auth ana:secret")
        self._add("auth", "", "Authorization", _basic(text))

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
        if text == DIRECT or "@" not in (proxy := _proxy_url(text, "--proxy")):
            return text
        self.proxy = proxy
        self.options.add("proxy")
        return None

    def _add(self, option: str, url: str, name: str, value: str) -> None:
        self.headers.append((url, name, value))
        self.options.add(option)


def fetch_options(settings: Settings, secrets: Secrets) -> FetchOptions:
    headers, proxies = dict(own.split(": ", 1) for own in settings.headers), _proxies(secrets.proxy or settings.proxy)
    authorities = _authorities(Path(settings.ca_file)) if settings.ca_file else None
    return FetchOptions(settings.user_agent, settings.timeout, headers, proxies, authorities)


def credentials_of(settings: Settings, secrets: Secrets) -> Credentials:
    starts = settings.urls or settings.example_urls
    by_origin: dict[str, dict[str, str]] = defaultdict(dict)
    for url, name, value in secrets.headers:
        if not url and _SOUNDS_SECRET.search(name) and len(set(map(site_of, starts))) > 1:
            raise InputError(
                f"The start URLs are on several sites, and it is not said which is to get {name}. Put a password in "
                'its URL, as in https://ana:secret@example.org, and a host before a header: "example.org Name: value".'
            )
        own = [start for start in starts if not url or host_of(start) == host_of(url)] or [url]
        for origin in (origin for start in own for origin in _origins_like(start)):
            by_origin[origin][name] = value
    return Credentials(dict(by_origin), _cookies(Path(settings.cookies), starts) if settings.cookies else {})


def _origins_like(url: str) -> set[str]:
    """With or without www, and on https; but never on http where it was given for https."""
    if not url:
        return set()
    host = host_of(url)
    twin = host if is_address(hostname_of(url)) else host[4:] if host.startswith("www.") else f"www.{host}"
    return {f"{scheme}://{own}" for scheme in ("https", origin_of(url).partition(":")[0]) for own in (host, twin)}


def _basic(user_and_password: str) -> str:
    return "Basic " + base64.b64encode(user_and_password.encode(errors="replace")).decode()


def _proxies(given: str | None) -> dict[str, str]:
    if given:
        return {} if given == DIRECT else dict.fromkeys(["http", "https"], _proxy_url(given, "--proxy"))
    usual = urllib.request.getproxies()
    found = {scheme: own for scheme in ("http", "https") if (own := usual.get(scheme) or usual.get("all"))}
    return {own: _proxy_url(found[own], f"The variable {own}_proxy") for own in found} | {"no": usual.get("no", "")}


def _proxy_url(text: str, source: str) -> str:
    url = text.strip() if "://" in text else f"http://{text.strip()}"
    if not resolve(url) or urlsplit(url).path.strip("/"):
        raise InputError(
            f"{source} is no HTTP proxy. Give one like http://proxy.example.org:3128, or --proxy {DIRECT}."
        )
    return url


def _authorities(path: Path) -> str | bytes:
    try:
        content = path.read_bytes()
        found = re.findall("-----BEGIN CERTIFICATE.*?END CERTIFICATE-----", content.decode("ascii", "ignore"), re.S)
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=(data := "\n".join(found) or content))
    except (OSError, ValueError) as error:
        cause = "it holds no certificate" if isinstance(error, ssl.SSLError | ValueError) else error.strerror
        raise InputError(f"Cannot use {path} as --ca-file: {cause}. Give a CA's certificate, as PEM or DER.") from None
    return data


def _cookies(path: Path, starts: Iterable[str]) -> dict[str, list[SetCookie]]:
    """A browser's file has the cookies of all that its user visits. Only those of the start URLs' sites are taken."""
    sites: dict[str, set[str]] = defaultdict(set)  # The site of an IP address has a port, and a cookie has none.
    for start in starts:
        sites[site_of(f"http://{re.sub(r':[0-9]+$', '', host_of(start))}/")].add(site_of(start))
    found, lines, saved_at = defaultdict(list), read_text(path).splitlines(), path.stat().st_mtime
    for number, line in enumerate((own.strip().removeprefix("#HttpOnly_") for own in lines), 1):
        if not line or line.startswith("#"):
            continue
        cells = [own.strip() for own in [*line.split("\t" if "\t" in line else None, 6), ""][:7]]
        url = resolve(f"https://{cells[0].lstrip('.')}/")
        if len(cells) < 7 or not url or not re.fullmatch(r"-?[\d.]*", cells[4], re.ASCII):
            raise InputError(
                f"{path}, line {number}, is no cookie. Export the cookies as cookies.txt (Netscape format)."
            )
        _, has_subdomains, folder, is_secure, expiry, name, value = cells
        header = f"{name}={value}; Path={folder}" + "; Secure" * (is_secure.upper() == "TRUE")
        header += f"; Domain={hostname_of(url)}" * (
            has_subdomains.upper() == "TRUE" and not is_address(hostname_of(url))
        )
        if not 0 < int(expiry.partition(".")[0][:18].rstrip("-") or 0) < time.time():
            for site in sites.get(site_of(url), ()):
                found[site].append(SetCookie(url, header, saved_at))
    if not found:
        raise InputError(
            f"{path} has no cookie for the start URLs' sites that has not expired. Log in and export anew."
        )
    return dict(found)
