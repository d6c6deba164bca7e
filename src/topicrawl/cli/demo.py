"""The demo: the real crawler on the built-in sample web."""

import tempfile
from pathlib import Path
from typing import Annotated

from typer import Option

import topicrawl
from topicrawl.cli.progress import progress_display
from topicrawl.cli.reports import describe_status
from topicrawl.cli.searching import show_hit
from topicrawl.cli.terminal import command_line, say, show

TOPIC, QUERY = "health: diseases, symptoms and treatment", "dengue symptoms"


def demo(
    out: Annotated[Path | None, Option(metavar="DIR", help="The crawl's folder.  [default: a temporary one]")] = None,
) -> None:
    """Crawl a small built-in sample web, on this machine only."""
    from topicrawl.demo.server import serve_sample_web
    from topicrawl.store.folder import Folder

    out = out or Path(tempfile.mkdtemp(prefix="topicrawl-demo-"))
    if Folder(out).has_crawl():
        raise topicrawl.InputError(f"{out} already holds a crawl. Give the demo a new folder, or no --out.")
    with serve_sample_web() as origins, progress_display() as on_progress:
        say(f"Crawling {len(origins)} sample sites on this machine for pages on health, in English and Hindi.\n")
        starts = [f"{origin}/" for origin in origins.values()]
        status = topicrawl.crawl(starts, out=out, topic=TOPIC, delay=0.05, proxy="none", on_progress=on_progress)
    with topicrawl.open(out) as corpus:
        hits = corpus.search(QUERY, 2)
        pages = sorted(corpus.pages(), key=lambda page: (page.language or "", -page.relevance))
    show("Relevance  Language  Title")
    for page in pages:
        show(f"{page.relevance:9.2f}  {page.language or '':8}  {page.title}")
    show(f'\nA search for "{QUERY}":\n')
    for rank, hit in enumerate(hits, 1):
        show_hit(rank, hit)
    say(describe_status(status))
    say(f"To ask about one: {command_line('explain', out, pages[0].url)}")
