"""Fetches a few pages as a crawl of their own, so that robots.txt, gaps, redirects and retries hold as in any other."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import topicrawl

if TYPE_CHECKING:
    from topicrawl import Corpus


@contextmanager
def fetched(urls: list[str], user_agent: str | None = None) -> Iterator["Corpus"]:
    with tempfile.TemporaryDirectory() as out:
        try:
            delay = 0 if len(urls) == 1 else None
            topicrawl.crawl(urls, out=out, max_pages=len(urls), sitemaps=False, delay=delay, user_agent=user_agent)
        except topicrawl.CrawlError:
            raise topicrawl.CrawlError(topicrawl.open(out).status().advice) from None
        with topicrawl.open(out) as corpus:
            yield corpus
