"""The commands that index and search a crawl, and that show, switch and erase the history of searches."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import topicrawl
from topicrawl.cli.options import Folder, Limit
from topicrawl.cli.progress import count_display
from topicrawl.cli.terminal import INTERRUPTED, command_line, counted, emphasised, say, show, show_text

if TYPE_CHECKING:
    from topicrawl import Corpus, Hit, Hits, Passages

_BETWEEN_HEADINGS = " › "
_OF_VOTE = {True: "Voted right", False: "Voted wrong", None: "It has no vote now"}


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
    unvote: Annotated[list[str] | None, Option(metavar="URL", help="First take back the vote on this.")] = None,
) -> None:
    """Search a crawl's pages and records."""
    from topicrawl.corpus.serialise import hit_row
    from topicrawl.corpus.writers import to_json

    if both := {*(right or ())} & {*(wrong or ())}:
        raise topicrawl.InputError(f"{min(both)} is given as --right and as --wrong. Leave out one of them.")
    text, offset = " ".join(query), (page - 1) * limit
    with topicrawl.open(folder) as corpus, count_display("Indexing") as on_progress:
        for urls, is_right in (right, True), (wrong, False), (unvote, None):
            for url in urls or ():
                corpus.history.vote(text, url, is_right=is_right)
                say(f"{_OF_VOTE[is_right]}: {url}")
        hits = corpus.search(text, limit, offset=offset, facets=facets, client="terminal", on_progress=on_progress)
        _say_embedded(corpus, folder)
    _say_reading(hits)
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
    if hits.suggestion and not hits.is_corrected:
        say(f"Did you mean: {command_line('search', folder, hits.suggestion)}")


def passages(
    folder: Folder,
    query: Annotated[list[str], Argument(metavar="QUERY", help="As for search.")],
    limit: Annotated[int, Option(metavar="N", min=1, help="How many at most.")] = 5,
    size: Annotated[int | None, Option(metavar="N", min=100, help="Most characters of text, in all.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print one passage a line, as JSON.")] = False,
) -> None:
    """Print the passages that answer a query best, as Markdown."""
    from topicrawl.corpus.writers import to_json

    with topicrawl.open(folder) as corpus, count_display("Indexing") as on_progress:
        found = corpus.passages(" ".join(query), limit, size=size, on_progress=on_progress)
        _say_embedded(corpus, folder)
    _say_reading(found)
    for passage in found:
        if as_json:
            show(to_json(asdict(passage)))
        else:
            show(f"## {_BETWEEN_HEADINGS.join(passage.headings) or passage.title}\n{passage.section_url}\n")
            show_text(f"{passage.text}\n")
    if not found:
        say("Nothing was found.")


def index(
    folder: Folder,
    models: Annotated[
        bool | None, Option("--models/--no-models", help="Whether its searches use transformers from now on.")
    ] = None,
    embedder: Annotated[str | None, Option(metavar="MODEL", help="A name on Hugging Face, or a folder.")] = None,
    reranker: Annotated[str | None, Option(metavar="MODEL", help="A cross-encoder, likewise.")] = None,
) -> None:
    """Bring the search index up to date now, and switch on the models that give the best answers."""
    with topicrawl.open(folder) as corpus:
        try:
            with count_display("Indexing", says_share=True) as on_progress:
                corpus.index(models=models, embedder=embedder, reranker=reranker, on_progress=on_progress)
        except KeyboardInterrupt:
            say("Interrupted. What is done is kept, and the same command goes on from there.")
            raise Exit(INTERRUPTED) from None
        pages = counted(corpus.search("*", 0).total, "page")
        say(f"The index has {pages}{'' if corpus.embedded() is None else ', and all their passages are embedded'}.")


def show_hit(rank: int, hit: "Hit") -> None:
    from topicrawl.search.hits import facts_in_brief, headings_in_brief
    from topicrawl.urls.parsing import readable

    facts = [f"{own.name}: {own.text}" for own in facts_in_brief(hit)]
    show(f"{rank:2}. {_BETWEEN_HEADINGS.join([hit.title or readable(hit.url), *headings_in_brief(hit)])}")
    show(f"    {hit.section_url}{f'  {hit.date}' if hit.date else ''}")
    print(f"    {emphasised(hit.snippet, hit.highlights)}")
    for more in hit.more_sections:
        name = (headings_in_brief(more) or ["the top of the page"])[-1]
        show(f"    Also: {name}  {more.section_url}")
    show(f"    {' | '.join(facts)}\n" if facts else "")


def history(
    folder: Folder,
    is_on: Annotated[bool | None, Option("--on/--off", help="Whether searches and clicks are logged and used.")] = None,
    erase: Annotated[bool, Option("--erase", help="Delete all searches, clicks, votes and tags.")] = False,
    limit: Limit = 10,
    votes: Annotated[bool, Option("--votes", help="List the votes instead, with how to take each back.")] = False,
) -> None:
    """Show the latest search sessions, or switch off or erase the history."""
    log = topicrawl.open(folder).history
    if is_on is not None:
        log.switch(on=is_on)
    if erase:
        log.erase()
        say("Erased the history.")
    for vote in log.all_votes() if votes else ():
        show(f"{'Right' if vote.is_right else 'Wrong'} for {' '.join(vote.query.split())}: {vote.url}")
        show(f"    To take it back: {command_line('search', folder, '--unvote', vote.url, '--', vote.query)}")
    for session in log.sessions(limit) if is_on is None and not votes else ():
        show(f"Session of {session[0].at}")
        for own in session:
            show(f"  {'  then ' * own.is_reformulation}{' '.join(own.query.split())}  ({counted(own.total, 'hit')})")
            for url in own.clicks:
                show(f"      opened {url}")
    say(f"The history is {'on' if log.is_on else 'off'}. It stays in the crawl's folder.")


def _say_embedded(corpus: "Corpus", folder: Path) -> None:
    if (share := corpus.embedded()) is not None and share < 1:
        say(f"{int(100 * share)}% of the passages are embedded. For the best answers: {command_line('index', folder)}")


def _say_reading(hits: "Hits | Passages") -> None:
    for problem in hits.problems:
        say(problem)
    if hits.is_corrected:
        say(f"Searching for: {hits.suggestion}   (put a word in quotes to keep its spelling)")
    if hits.unknown_attributes:
        say(f"No page has {' or '.join(hits.unknown_attributes)}. `search --facets` shows those that there are.")
    if hits.filters:
        say(f"Filters: {' '.join(hits.filters)}")
    if hits.exclusions:
        say(f"Leaving out pages with: {' '.join(typed.removeprefix('-') for typed in hits.exclusions)}")


def _say_outcome(hits: "Hits", offset: int, page: int) -> None:
    if hits.is_by_meaning:
        say("No page has these words. Those above are close in meaning.")
    elif hits:
        more = f" For more: --page {page + 1}" * (offset + len(hits) < hits.total)
        say(f"{offset + 1:,} to {offset + len(hits):,} of {counted(hits.total, 'hit')}.{more}")
    else:
        say(f"There are only {counted(hits.total, 'hit')}." if hits.total else "Nothing was found.")
