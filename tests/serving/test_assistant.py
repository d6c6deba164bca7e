"""The MCP server, through the SDK's own client."""

import asyncio
import json
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters
from running import COMMAND
from shop import open_shop
from web import html, prose

import topicrawl
from topicrawl.mcp.answers import MAX_CHARACTERS


def talk(out, conversation, *flags):
    async def connected():
        async with Client(
            StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp", str(out), *flags])
        ) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                (text,) = [part.text for part in result.content]
                assert len(text) <= MAX_CHARACTERS
                return text if result.is_error else json.loads(text)

            return await conversation(client, call)

    return asyncio.run(connected())


def test_an_assistant_searches_reads_and_gets_records(library, out):
    async def conversation(client, call):
        tools = (await client.list_tools()).tools
        assert [
            tool.name for tool in tools
        ] == "search passages outline read_section read_page record_lists records".split()
        (hit,) = (await call("search", query="+mausam"))["hits"]
        assert "आज मौसम साफ़ रहेगा" in (await call("read_page", url=hit["url"]))["markdown"]
        assert "has not met" in await call("read_page", url=f"{library.news}/never")
        assert "limit" in await call("search", query="a", limit=10**6)
        number = (await call("record_lists"))["lists"][0]["list_number"]
        return await call("records", list_number=number, limit=5, offset=15)

    last = talk(out, conversation)
    assert len(last["records"]) == 3
    assert last["next_offset"] is None


def test_an_assistant_gets_passages_an_outline_and_a_section(handbook, out):
    async def conversation(_, call):
        hit = (await call("search", query="os.path.join"))["hits"][0]
        assert "one separator" in (await call("read_section", section_url=hit["section_url"]))["markdown"]
        assert hit["section_url"] in [row["section_url"] for row in (await call("outline", url=hit["url"]))["sections"]]
        assert "has no section" in await call("read_section", section_url=f"{hit['url']}#nowhere")
        assert "cannot be read" in (await call("search", query="dump after:then"))["problems"][0]
        return (await call("passages", query="hotel beach", size=300))["passages"]

    passages = talk(out, conversation)
    assert passages[0]["section_url"] == f"{handbook}/settings#travel"
    assert 100 < sum(len(passage["text"]) for passage in passages) <= 300


async def crawl_to_its_end(call, **order):
    state = await call("start_crawl", **order)
    while state["is_running"]:
        await asyncio.sleep(0.1)
        state = await call("crawl_status")
    return state


@pytest.mark.slow
def test_an_assistant_crawls_and_teaches_within_its_budget(site, out):
    site.star(20)

    async def conversation(_, call):
        assert "no crawl" in await call("search", query="fever")
        assert "4 pages left" in await call("start_crawl", urls=[site.url], pages=5)
        first = await crawl_to_its_end(call, urls=[site.url], topic="diseases and medicine", pages=3)
        assert (first["fetched"], first["pages_left_in_budget"]) == (3, 1)
        assert "pages" in await call("pages_to_mark")
        url = (await call("search", query="fever"))["hits"][0]["url"]
        marked = await call("mark_pages", off_topic=[url])
        assert marked["marks"] == 1
        assert marked["kept"] < first["kept"]
        assert (await crawl_to_its_end(call, pages=1))["fetched"] == 4
        assert "0 pages left" in await call("start_crawl", pages=1)

    talk(out, conversation, "--crawl-budget", "4", "--allow-private")


@pytest.mark.slow
def test_an_assistant_cannot_send_the_crawl_to_a_private_address(site, out):
    async def conversation(_, call):
        return await crawl_to_its_end(call, urls=[site.star(1).url], pages=2)

    assert talk(out, conversation, "--crawl-budget", "4")["reasons"] == {"private_address": 1}
    assert site.log == []


def test_a_crawl_that_may_reach_private_addresses_takes_no_start_url_from_an_assistant(site, new_site, crawl, out):
    crawl(site.star(1).url, allow_private=True)

    async def conversation(_, call):
        return await call("start_crawl", urls=[new_site().url], pages=1)

    assert "takes no new start URL" in talk(out, conversation, "--crawl-budget", "4")


def test_a_suggested_start_page_gets_none_of_the_users_logins(site, new_site, crawl):
    other = new_site().star(1)
    crawl(site.star(1).url, suggested=other.url, allow_private=True, auth="ana:secret")
    assert all("Authorization" in request.headers for request in site.log)
    assert [request.headers.get("Authorization") for request in other.log if request.path == "/0"] == [None]


def test_long_answers_come_in_parts_that_add_up(site, crawl, out):
    open_shop(site, pages=1, size=150).star(60)
    site["/0"] = html(0, text="</p><p>".join(prose(n) + ' "\\' * 40 for n in range(60)))
    crawl([site.url, f"{site.origin}/list/0"], exclude="/book/")

    async def conversation(_, call):
        async def whole(tool, part, **arguments):
            parts, offset = [], 0
            while offset is not None:
                parts.append((answer := await call(tool, offset=offset, **arguments))[part])
                offset = answer["next_offset"]
            assert len(parts) > 1
            return [own for found in parts for own in found]

        return [
            "".join(await whole("read_page", "markdown", url=f"{site.origin}/0")),
            {hit["url"] for hit in await whole("search", "hits", query="fever", limit=50)},
            await whole("records", "records", list_number=1, limit=200),
        ]

    markdown, urls, records = talk(out, conversation)
    assert markdown == topicrawl.open(out).page(f"{site.origin}/0").markdown
    assert len(urls) == 61
    assert len(records) == 150


def test_without_the_extra_it_says_what_to_install(out):
    code = "import sys; sys.modules['mcp'] = None; from topicrawl.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "mcp", out], capture_output=True, text=True)
    assert done.returncode == 1
    assert 'pip install ".[mcp]"' in done.stderr
