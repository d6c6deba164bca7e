"""Puts the user's own fetcher behind the address guard, the time limit and the limits on size."""

import asyncio
import re
import time
from collections.abc import Mapping
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver

from topicrawl.net.fetcher import ACCEPT, SECRET_HEADERS, target_of
from topicrawl.net.messages import ErrorKind, Failure, Headers, HttpRequest, Response, Truncation
from topicrawl.net.options import FetchOptions
from topicrawl.net.raw_bytes import restored
from topicrawl.net.resolver import ForbiddenAddressError, GuardedResolver
from topicrawl.pages.media_types import MAX_FILE_BYTES
from topicrawl.plugins.calls import Plugin, UserCodeError, wrong_result
from topicrawl.protocols import FetchRequest
from topicrawl.urls.addresses import AddressGuard

_LINE_BREAKS = re.compile(r"[\r\n]+")
# HTTP clients hand out the body decoded, and the headers as they came.
_ABOUT_THE_TRANSFER = ("content-encoding", "content-length", "transfer-encoding")


class CustomFetcher:
    def __init__(
        self, plugin: Plugin, options: FetchOptions, guard: AddressGuard, resolver: AbstractResolver | None = None
    ) -> None:
        self._plugin = plugin
        self._options = options
        self._resolver = GuardedResolver(resolver or aiohttp.ThreadedResolver(), guard)

    async def close(self) -> None:
        await self._resolver.close()

    async def address_of(self, url: str) -> str | None:
        return await self._resolver.address_of(url)

    async def fetch(self, request: HttpRequest) -> Response | Failure:
        target = target_of(request.url)
        headers = {"User-Agent": self._options.user_agent, "Accept": ACCEPT} | self._options.headers | request.headers
        fetched_at = time.time()
        started = time.monotonic()
        try:
            async with asyncio.timeout(self._options.timeout):
                # Like a proxy, it looks the name up for itself.
                await self._resolver.check(request.url, target.port or 0, is_proxied=True)
                secrets = {name: _for_a_client(value) for name, value in request.secrets.items()}
                result = await self._plugin.call(FetchRequest(request.url.partition("#")[0], headers | secrets))
        except ForbiddenAddressError as error:
            return Failure(ErrorKind.FORBIDDEN_ADDRESS, str(error))
        except UnicodeError:
            return Failure(ErrorKind.HOST, "its host's name is not valid")
        except TimeoutError:
            return Failure(ErrorKind.NETWORK, "timed out")
        except UserCodeError as raised:
            if not isinstance(raised.error, ConnectionError | TimeoutError):
                raise
            return Failure(ErrorKind.NETWORK, f"your fetcher raised {type(raised.error).__name__}")
        status, received, body = _parts_of(result)
        max_bytes = request.max_bytes or MAX_FILE_BYTES
        truncated: Truncation = "length" if len(body) > max_bytes else ""
        sent = [(name, "redacted" if name.lower() in SECRET_HEADERS else value) for name, value in headers.items()]
        head = _head(f"HTTP/1.1 {status} ", received)
        request_head = _head(f"GET {target.raw_path_qs} HTTP/1.1", sent)
        latency = time.monotonic() - started
        return Response(
            request.url, status, received, body[:max_bytes], truncated, head, request_head, fetched_at, latency
        )


def _for_a_client(value: str) -> str:
    """Python's clients send a header as Latin-1."""
    raw = restored(encoded := value.encode(errors="replace"))
    return value if raw == encoded else raw.decode("latin-1")


def _parts_of(result: Any) -> tuple[int, Headers, bytes]:
    try:
        status, given, body = result
        # Some clients' headers join the values of a repeated name in `items`, which spoils cookies.
        pairs = getattr(given, "multi_items", getattr(given, "items", lambda: given))()
        headers = [(str(name).lower(), _LINE_BREAKS.sub(" ", str(value)).strip()) for name, value in pairs]
        is_right = isinstance(status, int) and 100 <= status < 1000 and isinstance(body, bytes | bytearray | str)
    except (TypeError, ValueError):
        is_right = False
    if not is_right:
        raise wrong_result("fetcher", "a status, headers and a body", result)
    headers = [(name, value) for name, value in headers if name not in _ABOUT_THE_TRANSFER]
    if isinstance(body, str):
        return int(status), _declaring_utf8(dict(headers), headers), body.encode(errors="replace")
    return int(status), headers, bytes(body)


def _declaring_utf8(by_name: Mapping[str, str], headers: Headers) -> Headers:
    media_type = by_name.get("content-type", "text/html").partition(";")[0]
    return [*(pair for pair in headers if pair[0] != "content-type"), ("content-type", f"{media_type}; charset=utf-8")]


def _head(first_line: str, headers: Headers) -> bytes:
    return "\r\n".join([first_line, *(f"{name}: {value}" for name, value in headers)]).encode(errors="replace")
