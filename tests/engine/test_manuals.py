"""Real input: Debian's manuals."""

import re

import pytest
from manuals import MANUALS, ON_NETWORKING, near_duplicates, serve_manuals

import topicrawl


def test_networking_in_debians_manuals(crawl, out):
    if not all(folder.is_dir() for _, folder in MANUALS.values()):
        pytest.skip("needs Debian's python3.11-doc, postgresql-doc-15 and debian-handbook")
    with serve_manuals() as url:
        # With a gap, pages come one at a time and the outcome hardly varies.
        status = crawl(url, topic="computer networking", max_pages=150, delay=0.05)
    pages = list(topicrawl.open(out).pages())
    assert status.fetched == 150
    assert sum(bool(re.search(ON_NETWORKING, page.url.removeprefix(url))) for page in pages) > 29
    assert near_duplicates(pages) == []
