"""The tools that start, watch and teach a crawl. An assistant reads strangers' pages, so it gets less trust."""

from dataclasses import dataclass
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations
from pydantic import Field

from topicrawl import api
from topicrawl.corpus.serialise import brief_status, shortened
from topicrawl.corpus.writers import Row, to_json
from topicrawl.errors import InputError
from topicrawl.hosting.hosted import Hosted
from topicrawl.mcp import answers
from topicrawl.store.reasons import Ending

Urls = Annotated[list[str], Field(max_length=100)]


@dataclass(frozen=True, slots=True)
class Allowance:
    """What the user grants."""

    pages: int
    allows_private: bool


class _Crawling:
    def __init__(self, hosted: Hosted, allowance: Allowance) -> None:
        self._hosted, self._allowance = hosted, allowance
        self._fetched_before = self._fetched()

    def start(self, urls: list[str], topic: str | None, pages: int) -> None:
        if pages > (left := self._pages_left()):
            raise InputError(
                f"The budget has {left:,} pages left. Ask for no more, or have the user raise --crawl-budget."
            )
        stored = self._hosted.settings()
        if stored and stored.allow_private and not self._allowance.allows_private and {*urls} - {*stored.start_urls}:
            raise InputError(
                "This crawl may reach private addresses, so it takes no new start URL from an assistant. "
                "Go on with those that it has, or have the user start the server with --allow-private."
            )
        # The pages of refreshes and imports count as fetched, but not against the crawl's own limit.
        others = self._hosted.corpus.status().max_pages - stored.max_pages if stored else 0
        options = {"suggested": urls, "topic": topic, "max_pages": max(0, self._fetched() - others) + pages}
        options["allow_private"] = self._allowance.allows_private or None
        self._hosted.jobs.start_crawl(options, stored)

    def state(self) -> str:
        hosted = self._hosted
        status, job = hosted.corpus.status() if hosted.folder.has_crawl() else None, hosted.jobs.latest
        is_running = bool(job and job.is_running) or bool(status and status.ending == Ending.RUNNING)
        row: Row = {"is_running": is_running, "pages_left_in_budget": self._pages_left()}
        row |= {"error": shortened(job.error, 1000)} if job and job.error else {}
        return to_json(row | (brief_status(status) if status else {}))

    def _pages_left(self) -> int:
        return max(0, self._allowance.pages - (self._fetched() - self._fetched_before))

    def _fetched(self) -> int:
        return self._hosted.corpus.status().fetched if self._hosted.folder.has_crawl() else 0


def add_crawling_tools(server: MCPServer, hosted: Hosted, allowance: Allowance) -> None:
    crawling = _Crawling(hosted, allowance)
    reading, changing, fetching = (
        server.tool(annotations=hints, structured_output=False)
        for hints in [
            ToolAnnotations(read_only_hint=True, open_world_hint=False),
            ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False),
            ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True),
        ]
    )

    @fetching
    def start_crawl(pages: Annotated[int, Field(ge=1)], urls: Urls | None = None, topic: str | None = None) -> str:
        """Fetch up to this many more pages, in the background: about one a second from each site. A new crawl needs
        start URLs, and a topic in a few words unless it is to keep all pages. To go on with a crawl, give only pages.
        The topic cannot change. Search works while it runs."""
        with answers.as_tool_errors(), hosted.changing:
            crawling.start(urls or [], topic, pages)
            return crawling.state()

    @reading
    def crawl_status() -> str:
        """Whether the crawl is running, what it has fetched and kept, why it ended, and what is left of the budget."""
        with answers.as_tool_errors():
            return crawling.state()

    @changing
    def stop_crawl() -> str:
        """Ask the crawl to stop, with nothing lost."""
        with answers.as_tool_errors():
            hosted.jobs.stop_crawl()
            return crawling.state()

    @reading
    def pages_to_mark(limit: Annotated[int, Field(ge=1, le=20)] = 10) -> str:
        """The pages that the crawl is least sure are on its topic. Marking them teaches it most."""
        with answers.as_tool_errors():
            corpus = hosted.corpus
            return answers.of_doubts([corpus.page(doubt.url) for doubt in corpus.least_certain(limit)])

    @changing
    def mark_pages(on_topic: Urls | None = None, off_topic: Urls | None = None, unmark: Urls | None = None) -> str:
        """Mark pages by their URLs, which moves the pages like them the same way. A URL that ends in * marks all that
        start like it. Nothing is fetched or deleted."""
        with answers.as_tool_errors(), hosted.changing:
            api.mark(hosted.folder.path, on_topic=on_topic or (), off_topic=off_topic or (), unmark=unmark or ())
            return crawling.state()
