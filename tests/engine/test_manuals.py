"""Real input: Debian's manuals."""

import re

import pytest
from manuals import MANUALS, ON_NETWORKING, near_duplicates, serve_manuals

import topicrawl

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _manuals():
    if not all(folder.is_dir() for _, folder in MANUALS.values()):
        pytest.skip("needs Debian's python3.11-doc, postgresql-doc-15 and debian-handbook")


def test_networking_in_debians_manuals(crawl, out):
    """The weights were checked on this crawl, so it only shows that nothing has broken."""
    with serve_manuals() as url:
        # With a gap, pages come one at a time. It finds 28 to 38, by the load, where breadth-first finds none.
        status = crawl(url, topic="computer networking", max_pages=150, delay=0.05)
    pages = list(topicrawl.open(out).pages())
    assert status.fetched == 150
    assert sum(bool(re.search(ON_NETWORKING, page.url.removeprefix(url))) for page in pages) > 22
    assert near_duplicates(pages) == []


def test_a_topic_that_no_weight_was_chosen_on_is_found_far_sooner_than_breadth_first(crawl, tmp_path):
    """The pages on text search are told by their names, which PostgreSQL's authors gave them."""
    wanted = {path.name for path in MANUALS["postgresql"][1].glob("textsearch*.html")}

    def found(focus):
        crawl(
            f"{url}postgresql/index.html",
            topic="full text search",
            focus=focus,
            max_pages=40,
            scope="path",
            delay=0.02,
            out=tmp_path / focus,
        )
        return wanted & {page.url.rpartition("/")[2] for page in topicrawl.open(tmp_path / focus).pages()}

    with serve_manuals() as url:
        focused, breadth_first = found("learned"), found("none")
    assert len(focused) >= 0.75 * len(wanted) > 5
    assert len(breadth_first) <= 0.25 * len(wanted)
