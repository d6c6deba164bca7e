"""The MCP server, through the SDK's own client."""

import asyncio
import json
import subprocess
import sys

from mcp import Client, StdioServerParameters
from running import COMMAND
from shop import open_shop
from web import html, prose

import topicrawl
from topicrawl.mcp.answers import MAX_CHARACTERS


def talk(out, conversation):
    async def connected():
        async with Client(StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp", str(out)])) as client:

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
        assert [tool.name for tool in tools] == ["search", "read_page", "record_lists", "records"]
        (hit,) = (await call("search", query="mausam"))["hits"]
        assert "आज मौसम साफ़ रहेगा" in (await call("read_page", url=hit["url"]))["markdown"]
        assert "has not met" in await call("read_page", url=f"{library.news}/never")
        assert "limit" in await call("search", query="a", limit=10**6)
        number = (await call("record_lists"))["lists"][0]["list_number"]
        return await call("records", list_number=number, limit=5, offset=15)

    last = talk(out, conversation)
    assert len(last["records"]) == 3
    assert last["next_offset"] is None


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
