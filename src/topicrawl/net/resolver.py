"""Puts the address guard between a host's name and its connection."""

import asyncio
import socket
from contextlib import suppress

from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from topicrawl.urls.addresses import AddressGuard, is_address, kind_of
from topicrawl.urls.parsing import hostname_of

_LOOKUP_SECONDS = 10.0


class ForbiddenAddressError(Exception):
    pass


class GuardedResolver(AbstractResolver):
    """Checks the very addresses that will be connected to, so that a second DNS answer cannot differ."""

    def __init__(self, inner: AbstractResolver, guard: AddressGuard) -> None:
        self._inner = inner
        self._guard = guard

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        answers = await self._inner.resolve(host, port, family)
        allowed = self._allowed(host, port, [answer["host"] for answer in answers])
        return [answer for answer in answers if answer["host"] in allowed]

    async def check(self, url: str, port: int, *, is_proxied: bool) -> None:
        """For what never reaches `resolve`: an address in the URL, and a name that a proxy will look up for itself."""
        if is_address(hostname := hostname_of(url)):
            self._allowed(hostname, port, [hostname])
        elif is_proxied:
            with suppress(OSError):  # Behind a proxy, there may be no DNS for the outside.
                await self.resolve(hostname, port, socket.AF_UNSPEC)

    async def address_of(self, url: str) -> str | None:
        """The same one of a name's addresses, in whatever order the DNS gives them."""
        with suppress(OSError, UnicodeError):
            async with asyncio.timeout(_LOOKUP_SECONDS):
                answers = await self._inner.resolve(hostname_of(url), 0, socket.AF_UNSPEC)
            return min((answer["host"] for answer in answers), default=None)
        return None

    async def close(self) -> None:
        await self._inner.close()

    def _allowed(self, hostname: str, port: int, addresses: list[str]) -> list[str]:
        allowed = self._guard.allowed(_guard_name(hostname, port), addresses)
        if addresses and not allowed:
            raise ForbiddenAddressError(f"{addresses[0]} is a {kind_of(addresses[0])} address")
        return allowed


def guard_name(url: str) -> str:
    """What the address guard calls a URL's host. The port is part of it: allowing one service allows no other."""
    return _guard_name(hostname_of(url), URL(url, encoded=True).port or 0)


def _guard_name(hostname: str, port: int) -> str:
    return f"{hostname.rstrip('.')}:{port}"
