"""The commands that search a crawl, and that show, switch and erase the history of searches."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import topicrawl
from topicrawl.cli.options import Folder, Limit
from topicrawl.cli.progress import count_display
from topicrawl.cli.terminal import command_line, counted, emphasised, say, show

if TYPE_CHECKING:
    from topicrawl import Hit, Hits


def search(
    folder: Folder,
    query: Annotated[
        list[str], Argument(metavar="QUERY", help='Words, "a phrase", -word, site: lang: topic: after: price<500')
    ],
    limit: Annotated[int, Option(metavar="N", min=1, help="Hits on a page of results.")] = 10,
    page: Annotated[int, Option(metavar="N", min=1, help="Which page of results.")] = 1,
    facets: Annotated[bool, Option("--facets", help="Also show ways to narrow the search.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one hit a line, as JSON.")] = False,
    right: Annotated[list[str] | None, Option(metavar="URL", help="First vote this a right answer.")] = None,
    wrong: Annotated[list[str] | None, Option(metavar="URL", help="First vote this a wrong answer.")] = None,
) -> None:
    """Search a crawl's pages and records."""
    from topicrawl.corpus.serialise import hit_row
    from topicrawl.corpus.writers import to_json

    text, offset = " ".join(query), (page - 1) * limit
    with topicrawl.open(folder) as corpus, count_display("Indexing") as on_progress:
        for urls, is_right in (right, True), (wrong, False):
            for url in urls or ():
                corpus.history.vote(text, url, is_right=is_right)
        hits = corpus.search(text, limit, offset=offset, facets=facets, client="terminal", on_progress=on_progress)
    for rank, hit in enumerate(hits, offset + 1):
        if as_json:
            show(to_json(hit_row(hit)))
        else:
            show_hit(rank, hit)
    for facet in hits.facets:
        (say if as_json else show)(
            f"{facet.name}: {', '.join(f'{own.filter} ({own.count:,})' for own in facet.values)}"
        )
    if facets and hits and not hits.facets:
        say("No site, language, date or attribute divides these results.")
    _say_outcome(hits, offset, page)
    if hits.suggestion:
        say(f"Did you mean: {command_line('search', folder, hits.suggestion)}")


def show_hit(rank: int, hit: "Hit") -> None:
    from topicrawl.search.hits import facts_in_brief
    from topicrawl.urls.parsing import readable

    facts = [f"{own.name}: {own.text}" for own in facts_in_brief(hit)]
    show(f"{rank:2}. {hit.title or readable(hit.url)}\n    {hit.url}{f'  {hit.date}' if hit.date else ''}")
    print(f"    {emphasised(hit.snippet, hit.highlights)}")
    show(f"    {' | '.join(facts)}\n" if facts else "")


def history(
    folder: Folder,
    is_on: Annotated[bool | None, Option("--on/--off", help="Whether searches and clicks are logged and used.")] = None,
    erase: Annotated[bool, Option("--erase", help="Delete all searches, clicks, votes and tags.")] = False,
    limit: Limit = 10,
) -> None:
    """Show the latest search sessions, or switch off or erase the history."""
    log = topicrawl.open(folder).history
    if is_on is not None:
        log.switch(on=is_on)
    if erase:
        log.erase()
        say("Erased the history.")
    for session in log.sessions(limit) if is_on is None else ():
        show(f"Session of {session[0].at}")
        for own in session:
            show(f"  {'  then ' * own.is_reformulation}{' '.join(own.query.split())}  ({counted(own.total, 'hit')})")
            for url in own.clicks:
                show(f"      opened {url}")
    say(f"The history is {'on' if log.is_on else 'off'}. It stays in the crawl's folder.")


def _say_outcome(hits: "Hits", offset: int, page: int) -> None:
    if hits.unknown_attributes:
        say(f"No page has {' or '.join(hits.unknown_attributes)}. --facets shows the attributes that there are.")
    if hits.is_by_meaning:
        say("No page has these words. Those above are close in meaning.")
    elif hits:
        more = f" For more: --page {page + 1}" * (offset + len(hits) < hits.total)
        say(f"{offset + 1:,} to {offset + len(hits):,} of {counted(hits.total, 'hit')}.{more}")
    else:
        say(f"There are only {counted(hits.total, 'hit')}." if hits.total else "Nothing was found.")
