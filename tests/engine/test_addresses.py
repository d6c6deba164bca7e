"""The address guard, on its predicate and with a fake resolver. Nothing here connects beyond the test's own server."""

import asyncio
import socket

import pytest
from aiohttp.abc import AbstractResolver

from topicrawl.net.fetcher import HttpFetcher
from topicrawl.net.messages import ErrorKind, HttpRequest
from topicrawl.net.options import FetchOptions
from topicrawl.urls.addresses import AddressGuard, kind_of
from topicrawl.urls.parsing import hostname_of, resolve

PUBLIC = "93.184.216.34"


@pytest.mark.parametrize(
    ("kind", "hosts"),
    [
        ("public", [PUBLIC, "[2606:4700::1]", f"[::ffff:{PUBLIC}]"]),
        ("loopback", ["127.0.0.1", "127.1", "0x7f000001", "2130706433", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"]),
        ("link-local", ["169.254.1.1", "[fe80::1]", "[64:ff9b::a9fe:101]"]),
        (
            "private",
            ["10.0.0.1", "172.16.0.1", "192.168.1.1", "100.64.0.1", "224.0.0.1", "[fd00::1]", "[2002:a00:1::]"],
        ),
    ],
)
def test_kinds_of_address_in_any_spelling(kind, hosts):
    assert {kind_of(hostname_of(resolve(f"http://{host}/"))) for host in hosts} == {kind}


def test_a_public_crawl_reaches_public_addresses_only_even_if_its_start_host_turns_inward():
    guard = AddressGuard(["start:80"], {}, allow_all=False)
    assert guard.allowed("start:80", [PUBLIC]) == [PUBLIC]
    assert guard.allowed("linked:80", ["10.0.0.1", PUBLIC, "127.0.0.1"]) == [PUBLIC]
    for run in guard, AddressGuard(["start:80"], guard.pinned, allow_all=False):
        assert run.allowed("start:80", ["127.0.0.1"]) == []


def test_a_private_start_beside_a_public_one_opens_no_other_private_host():
    guard = AddressGuard(["start:80", "wiki:80"], {"start:80": ["public"]}, allow_all=False)
    assert guard.allowed("wiki:80", ["10.0.0.1"]) == ["10.0.0.1"]
    assert guard.allowed("wiki:8080", ["10.0.0.1"]) == []


def test_an_internal_crawl_reaches_its_own_kind_only():
    guard = AddressGuard(["wiki:80"], {"wiki:80": ["private"]}, allow_all=False)
    assert guard.allowed("other:80", ["10.0.0.2", "169.254.1.1", "127.0.0.1"]) == ["10.0.0.2"]


class ToLoopback(AbstractResolver):
    async def resolve(self, host, port=0, family=socket.AF_INET):
        return [{"hostname": host, "host": "127.0.0.1", "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}]

    async def close(self):
        pass


@pytest.mark.parametrize("name", ["linked.example", "127.0.0.1"])
@pytest.mark.parametrize("allow_all", [False, True])
def test_the_fetcher_asks_the_guard_before_it_connects(site, name, allow_all):
    async def fetch():
        guard = AddressGuard(["start:80"], {"start:80": ["public"]}, allow_all=allow_all)
        fetcher = HttpFetcher(FetchOptions("test"), guard, ToLoopback())
        answer = await fetcher.fetch(HttpRequest(site.star(0).url.replace("127.0.0.1", name)))
        await fetcher.close()
        return answer

    answer = asyncio.run(fetch())
    assert site.paths == (["/"] if allow_all else [])
    assert answer.status == 200 if allow_all else answer.kind == ErrorKind.FORBIDDEN_ADDRESS
