"""Makes one HTTP request at a time for a URL. It never follows a redirect or tries again: the coordinator decides."""

import asyncio
import ssl
import time
from contextlib import AsyncExitStack, suppress
from typing import Protocol

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from topicrawl.net.failures import MAX_HEADER_BYTES, MAX_HEADERS, PROXY_WANTS_PASSWORD, failure_of
from topicrawl.net.leniency import LenientRequest
from topicrawl.net.messages import (
    ErrorKind,
    Failure,
    Headers,
    HttpRequest,
    Response,
    Truncation,
    content_type,
    joined,
    media_type,
    read_headers,
)
from topicrawl.net.options import FetchOptions
from topicrawl.net.resolver import ForbiddenAddressError, GuardedResolver
from topicrawl.pages import media_types
from topicrawl.pages.compression import decoded
from topicrawl.urls.addresses import AddressGuard

ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.5"
SECRET_HEADERS = ("cookie", "authorization", "proxy-authorization")
# Only so many bodies may grow past this size at once, which bounds the memory of all downloads together.
_LARGE_BYTES, _LARGE_AT_ONCE = media_types.MIB, 4


class _DroppedError(Exception):
    pass


class Fetcher(Protocol):
    async def fetch(self, request: HttpRequest) -> Response | Failure:
        """Make exactly one request, to an address that the guard allows."""

    async def address_of(self, url: str) -> str | None:
        """That of the URL's server, if the DNS tells."""

    async def close(self) -> None: ...


class HttpFetcher:
    def __init__(self, options: FetchOptions, guard: AddressGuard, resolver: AbstractResolver | None = None) -> None:
        self._options = options
        inner = resolver or aiohttp.ThreadedResolver()
        self._resolver = GuardedResolver(inner, guard)
        self._large = asyncio.Semaphore(_LARGE_AT_ONCE)
        self._direct = _session(options, self._resolver)
        self._proxied = _session(options, inner)  # The proxy itself may be on any address.

    async def close(self) -> None:
        await self._direct.close()
        await self._proxied.close()
        await self._resolver.close()

    async def address_of(self, url: str) -> str | None:
        return await self._resolver.address_of(url)

    async def fetch(self, request: HttpRequest) -> Response | Failure:
        try:
            return await self._get(request)
        except ForbiddenAddressError as error:
            return Failure(ErrorKind.FORBIDDEN_ADDRESS, str(error))
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError, _DroppedError) as error:
            return failure_of(error)

    async def _get(self, request: HttpRequest) -> Response | Failure:
        url, target, proxy = request.url, target_of(request.url), self._options.proxy_for(request.url)
        fetched_at, started = time.time(), time.monotonic()
        async with asyncio.timeout(self._options.timeout):
            await self._resolver.check(url, target.port or 0, is_proxied=bool(proxy))
            session = self._proxied if proxy else self._direct
            reply = await session.get(
                target, headers=request.headers | request.secrets, allow_redirects=False, proxy=proxy
            )
        async with reply:
            if proxy and reply.status == 407:
                return PROXY_WANTS_PASSWORD
            latency, headers = time.monotonic() - started, read_headers(reply.raw_headers)
            body, truncated = await self._body(reply, headers, request.max_bytes, self._options.timeout - latency)
            hidden = {*SECRET_HEADERS, *map(str.lower, request.secrets)}
            return Response(
                url, reply.status, headers, body, truncated, *_heads(reply, target, hidden), fetched_at, latency
            )

    async def _body(
        self, reply: aiohttp.ClientResponse, headers: Headers, most: int | None, seconds: float
    ) -> tuple[bytes, Truncation]:
        """With no `most`, the body's kind decides how much is read, and one that is too large is not kept in part."""
        body, declared = bytearray(), media_type(content_type(joined(headers, "content-type")))
        is_useful_in_part, loop = most is not None, asyncio.get_running_loop()
        custom_types = self._options.custom_types
        if most is None and not (media_types.may_be_readable(declared) or declared in custom_types):
            return b"", "unspecified"
        try:
            async with asyncio.timeout(seconds) as deadline, AsyncExitStack() as stack:
                await _fill(body, reply, media_types.SNIFFED_BYTES)
                if most is None and media_types.custom_type_of(str(reply.url), declared, bytes(body), custom_types):
                    most = media_types.MAX_FILE_BYTES
                if most is None:
                    most = _most_bytes(declared, joined(headers, "content-encoding"), bytes(body))
                    if not most or (reply.content_length or 0) > most:
                        is_whole = not most and reply.content.at_eof()
                        return bytes(
                            body[: media_types.SNIFFED_BYTES]
                        ), "" if is_whole else "length" if most else "unspecified"
                await _fill(body, reply, min(most, _LARGE_BYTES))
                if _LARGE_BYTES < len(body) <= most:
                    left = (deadline.when() or 0) - loop.time()
                    deadline.reschedule(None)
                    await stack.enter_async_context(self._large)
                    deadline.reschedule(loop.time() + left)
                    await _fill(body, reply, most)
        except TimeoutError:
            if not deadline.expired():
                raise
            return bytes(body[: media_types.SNIFFED_BYTES]), "time"
        if len(body) <= most:
            return bytes(body), ""
        return bytes(body[: most if is_useful_in_part else media_types.SNIFFED_BYTES]), "length"


def target_of(url: str) -> URL:
    """Without any route. yarl would drop the mark of an empty query, which servers can tell, so it goes in the path."""
    url = url.partition("#")[0]
    target = URL(url, encoded=True)
    return target.with_path(f"{target.raw_path}?", encoded=True) if url.partition("?")[1:] == ("?", "") else target


async def _fill(body: bytearray, reply: aiohttp.ClientResponse, most: int) -> None:
    """Until it ends, or has more than `most`."""
    while len(body) <= most and (chunk := await reply.content.readany()):
        body += chunk


def _most_bytes(declared: str, codings: str, start: bytes) -> int:
    with suppress(ValueError):  # Else the reader will name the fault.
        return media_types.max_bytes_of(
            media_types.kind_of(declared, decoded(start, codings, media_types.SNIFFED_BYTES))
        )
    return media_types.MAX_PAGE_BYTES


def _heads(reply: aiohttp.ClientResponse, target: URL, hidden: set[str]) -> tuple[bytes, bytes]:
    """The response's as it was received, and the request's without its secrets."""
    version = f"{reply.version.major}.{reply.version.minor}" if reply.version else "1.1"
    received = [f"HTTP/{version} {reply.status} {reply.reason or ''}".encode(errors="surrogateescape")]
    received += [name + b": " + value for name, value in reply.raw_headers]
    sent = [f"GET {target.raw_path_qs} HTTP/1.1"]
    sent += [
        f"{name}: {'redacted' if name.lower() in hidden else own}" for name, own in reply.request_info.headers.items()
    ]
    return b"\r\n".join(received), "\r\n".join(sent).encode(errors="replace")


def _session(options: FetchOptions, resolver: AbstractResolver) -> aiohttp.ClientSession:
    trust: ssl.SSLContext | bool = True
    if options.authorities:
        trust = ssl.create_default_context()
        trust.load_verify_locations(cadata=options.authorities)
        # Python 3.13 began to refuse a CA that states no key usage, as those of a plain `openssl req` do not.
        trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
    usual = {"User-Agent": options.user_agent, "Accept": ACCEPT, "Accept-Encoding": "gzip, deflate"}
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, resolver=resolver, ttl_dns_cache=300, keepalive_timeout=4, ssl=trust),
        headers=usual | options.headers,
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(total=None, sock_connect=options.timeout / 4, sock_read=options.timeout / 2),
        auto_decompress=False,
        max_line_size=MAX_HEADER_BYTES,
        max_field_size=MAX_HEADER_BYTES,
        max_headers=MAX_HEADERS,
        request_class=LenientRequest,
        middlewares=[_without_silent_retry],
    )


async def _without_silent_retry(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp repeats a request at once on these errors, which would break the gap between requests."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise _DroppedError from error
