"""The project's one URL parser (WHATWG) and the key that URLs are de-duplicated by.

The URL to fetch keeps its spelling, since servers can tell `/a&b` from `/a%26b`. Only the key is normalised.
The functions that take a URL apart expect one that `resolve`, `resolve_with_route` or `parse_typed` has returned.
"""

import re
from contextlib import suppress
from urllib.parse import quote, unquote

import ada_url

from topicrawl.errors import InputError

ROUTE_MARKS = ("/", "!")
_SAFE_IN_ROUTE = "!$%&'()*+,/:;=?@[]"
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid)=[^/?;]*", re.IGNORECASE)
# Only names that mean the same on every site: `sid` or `ref` may well choose the content.
_NOISE_PARAMETER = re.compile(r"(?:utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|jsessionid|phpsessid)=", re.IGNORECASE)
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_LOCAL_HOST = re.compile(r"(?:localhost|[\d.]+|\[.*\])(?::\d+)?(?:[/?#]|$)")


def resolve(reference: str, base: str | None = None) -> str | None:
    """The absolute http(s) URL that a reference means, without fragment or credentials; None if there is none."""
    try:
        url = ada_url.join_url(base, reference) if base else ada_url.normalize_url(reference)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    url = url.partition("#")[0]
    if "@" in url:
        scheme, _, authority, rest = url.split("/", 3)
        url = f"{scheme}//{authority.rpartition('@')[2]}/{rest}"
    return url


def resolve_with_route(reference: str, base: str | None = None) -> str | None:
    """As `resolve`, but a fragment such as #/guide stays. To a page's scripts, it is another page."""
    address = split_anchor(reference.strip())[0]
    url = resolve(address, base)
    route = address.partition("#")[2]
    return f"{url}#{quote(route, safe=_SAFE_IN_ROUTE, errors='replace')}" if url and route.strip("!/") else url


def split_anchor(url: str) -> tuple[str, str]:
    """The page, with any route, and the place in it."""
    page, _, fragment = url.partition("#")
    if not fragment.startswith(ROUTE_MARKS):
        return page, fragment
    route, mark, directive = fragment.partition("#")[0].partition(":~:")
    return f"{page}#{route}", mark + directive


def with_encoded_query(reference: str, codec: str) -> str:
    """A link's query is in its page's encoding, with what that lacks as HTML references (WHATWG URL, query state)."""
    rest, hash_mark, fragment = reference.partition("#")
    path, mark, query = rest.partition("?")
    return path + mark + _NOT_ASCII.sub(lambda run: _encoded(run[0], codec), query) + hash_mark + fragment


def _encoded(text: str, codec: str) -> str:
    return quote(text, safe="", encoding=codec, errors="xmlcharrefreplace")


def parse_typed(text: str) -> str:
    """A URL as a person types it, where the scheme may be left out."""
    typed = text.strip()
    if not _HAS_SCHEME.match(typed) and not typed.startswith(("/", ".", "~")):
        typed = ("http://" if _LOCAL_HOST.match(typed) else "https://") + typed
    url = resolve_with_route(typed)
    if url is None:
        remedy = (
            "In a password, write / as %2F, # as %23 and a question mark as %3F."
            if "@" in text
            else "Give one like https://example.org/docs/."
        )
        raise InputError(f"{without_password(text)!r} is not an http or https URL. {remedy}")
    if ada_url.URL(typed).username:
        raise InputError(f"The URL for {host_of(url)} holds a user name. Only a crawl's start URLs may: leave it out.")
    return url


def without_password(text: str) -> str:
    """For a message."""
    return re.sub(r"(//[^\s:/]*:).*@", r"\1…@", text)


def key_of(url: str) -> str:
    """The same string for all spellings of a URL (RFC 3986 6.2.2), less session ids and tracking parameters."""
    if "%" in url:
        url = _ESCAPE.sub(_normal_escape, url)
    if ";" in url:
        url = _PATH_SESSION.sub("", url)
    if "?" in url:
        url, _, query = url.partition("?")
        if kept := [part for part in query.split("&") if part and not _NOISE_PARAMETER.match(part)]:
            url += "?" + "&".join(kept)
    return url


def _normal_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    return character if _UNRESERVED.match(character) else match[0].upper()


def host_of(url: str) -> str:
    """The host, with its port unless that is the default. Politeness is kept per host."""
    return url.split("/", 3)[2]


def hostname_of(url: str) -> str:
    """The host without port or brackets."""
    host = host_of(url)
    return host[1 : host.index("]")] if host.startswith("[") else host.partition(":")[0]


def origin_of(url: str) -> str:
    """The scheme and host. robots.txt holds per origin."""
    return url[: url.index("/", 8)]


def path_of(url: str) -> str:
    return url[url.index("/", 8) :].partition("?")[0]


def readable(url: str) -> str:
    """The URL as a browser's address bar shows it, with escapes decoded."""
    if "%" in url:
        with suppress(UnicodeDecodeError):
            return unquote(url, errors="strict")
    return url
