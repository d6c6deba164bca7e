"""Makes one HTTP request at a time for a URL. It never follows a redirect or tries again: the coordinator decides."""

import errno
import os
import socket
import time
from collections.abc import Callable

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from topicrawl.net.cookies import SiteCookies
from topicrawl.net.messages import Failure, Fault, Response, media_type, read_headers
from topicrawl.urls.addresses import AddressGuard, is_address, kind_of
from topicrawl.urls.parsing import hostname_of

_TIMEOUT = aiohttp.ClientTimeout(total=120, sock_connect=15, sock_read=30)
_MOST_HEADER_BYTES = 65_536
_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.5"


class _ForbiddenAddressError(Exception):
    pass


class _DroppedError(Exception):
    pass


class Fetcher:
    def __init__(
        self, user_agent: str, guard: AddressGuard, cookies: SiteCookies, resolver: AbstractResolver | None = None
    ) -> None:
        self._guard = guard
        self._cookies = cookies
        self._resolver = _GuardedResolver(resolver or aiohttp.ThreadedResolver(), guard)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, resolver=self._resolver, ttl_dns_cache=300, keepalive_timeout=4),
            headers={"User-Agent": user_agent, "Accept": _ACCEPT, "Accept-Encoding": "gzip, deflate"},
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=_TIMEOUT,
            auto_decompress=False,
            max_line_size=_MOST_HEADER_BYTES,
            max_field_size=_MOST_HEADER_BYTES,
            middlewares=[_without_silent_retry],
        )

    async def close(self) -> None:
        await self._session.close()
        await self._resolver.close()

    async def fetch(self, url: str, most_bytes: int, is_wanted: Callable[[str], bool]) -> Response | Failure:
        """`is_wanted` says from a media type whether the body is worth reading."""
        try:
            target = URL(url, encoded=True)
            if is_address(hostname := hostname_of(url)):  # These never reach the resolver.
                _allowed(self._guard, hostname, target.port or 0, [hostname])
            return await self._get(url, target, most_bytes, is_wanted)
        except _ForbiddenAddressError as error:
            return Failure(Fault.FORBIDDEN_ADDRESS, str(error))
        except (aiohttp.ClientError, OSError, ValueError, _DroppedError) as error:
            return _failure(error)

    async def _get(self, url: str, target: URL, most_bytes: int, is_wanted: Callable[[str], bool]) -> Response:
        cookie = self._cookies.header_for(url)
        fetched_at, started = time.time(), time.monotonic()
        async with self._session.get(
            target, headers={"Cookie": cookie} if cookie else None, allow_redirects=False
        ) as r:
            latency = time.monotonic() - started
            headers = read_headers(r.raw_headers)
            self._cookies.receive(url, [value for name, value in headers if name == "set-cookie"])
            body = bytearray()
            if is_wanted(media_type(r.headers.get("Content-Type", ""))):
                while len(body) <= most_bytes and (chunk := await r.content.readany()):
                    body += chunk
            else:
                most_bytes = -1
            version = f"{r.version.major}.{r.version.minor}" if r.version else "1.1"
            lines = [f"HTTP/{version} {r.status} {r.reason or ''}".encode(errors="surrogateescape")]
            lines += [name + b": " + value for name, value in r.raw_headers]
            sent = [f"GET {target.raw_path_qs} HTTP/1.1", *(f"{k}: {v}" for k, v in r.request_info.headers.items())]
            return Response(
                url,
                r.status,
                headers,
                bytes(body[: max(0, most_bytes)]),
                truncated=len(body) > most_bytes,
                head=b"\r\n".join(lines),
                request_head="\r\n".join(sent).encode(errors="replace"),
                fetched_at=fetched_at,
                latency=latency,
            )


class _GuardedResolver(AbstractResolver):
    """Checks the very addresses that will be connected to, so that a second DNS answer cannot differ."""

    def __init__(self, inner: AbstractResolver, guard: AddressGuard) -> None:
        self._inner = inner
        self._guard = guard

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        answers = await self._inner.resolve(host, port, family)
        allowed = _allowed(self._guard, host, port, [answer["host"] for answer in answers])
        return [answer for answer in answers if answer["host"] in allowed]

    async def close(self) -> None:
        await self._inner.close()


def guard_name(url: str) -> str:
    """What the address guard calls a URL's host. The port is part of it: allowing one service allows no other."""
    return _guard_name(hostname_of(url), URL(url, encoded=True).port or 0)


def _guard_name(hostname: str, port: int) -> str:
    return f"{hostname.rstrip('.')}:{port}"


def _allowed(guard: AddressGuard, hostname: str, port: int, addresses: list[str]) -> list[str]:
    allowed = guard.allowed(_guard_name(hostname, port), addresses)
    if addresses and not allowed:
        raise _ForbiddenAddressError(f"{addresses[0]} is a {kind_of(addresses[0])} address")
    return allowed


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


def _failure(error: Exception) -> Failure:
    match error:
        case aiohttp.ClientConnectorCertificateError():
            cause = getattr(error.certificate_error, "verify_message", error.certificate_error)
            return Failure(Fault.HOST, f"its TLS certificate is not trusted ({cause})")
        case aiohttp.ClientSSLError():
            return Failure(Fault.HOST, "the TLS handshake failed (is it an http:// site?)")
        case aiohttp.ClientConnectorDNSError() if error.errno != socket.EAI_AGAIN:
            return Failure(Fault.HOST, "its name was not found in the DNS")
        case aiohttp.ClientConnectorDNSError():
            return Failure(Fault.NETWORK, "the DNS did not answer")
        case aiohttp.ClientConnectorError():
            cause = os.strerror(error.errno or 0).lower() if error.errno in errno.errorcode else "no address answered"
            return Failure(Fault.NETWORK, f"could not connect ({cause})")
        case TimeoutError():
            return Failure(Fault.NETWORK, "timed out")
        case aiohttp.ClientPayloadError():
            return Failure(Fault.NETWORK, "the response broke off")
        case aiohttp.ClientResponseError():
            return Failure(Fault.NETWORK, "the answer was not valid HTTP")
        case ValueError():
            return Failure(Fault.HOST, f"the request cannot be sent ({error})")
        case _:
            return Failure(Fault.NETWORK, "the server closed the connection")
