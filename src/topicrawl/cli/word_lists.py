"""The command that builds a word list."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from topicrawl.cli.fetch_options import UserAgent
from topicrawl.cli.options import Searxng, Wiki
from topicrawl.cli.streams import file_in, file_or_stream, output_path
from topicrawl.cli.terminal import counted, say, show
from topicrawl.errors import InputError

Features = Annotated[
    Literal["words", "4-grams", "5-grams", "6-grams", "7-grams", "8-grams", "all-grams"] | None,
    Option(help="For the paper's methods.  [default: words for a list, all-grams for naive Bayes]"),
]


def words(
    english: Annotated[Path | None, Option(metavar="FILE", help="Take the nouns of this English text.")] = None,
    hindi: Annotated[Path | None, Option(metavar="FILE", help="Take the nouns of this Hindi text.")] = None,
    category: Annotated[str | None, Option(metavar="NAME", help="Search for this category of the --wiki.")] = None,
    against: Annotated[
        list[str] | None, Option(metavar="FILE_OR_NAME", help="A text or category of another genre. May repeat.")
    ] = None,
    wordnet: Annotated[Path | None, Option(metavar="DIR", help="[default: /usr/share/wordnet]")] = None,
    widen: Annotated[bool, Option("--widen/--no-widen", help="Add WordNet's synonyms to English nouns.")] = True,
    synonyms: Annotated[Path | None, Option(metavar="FILE", help="Hindi synonyms, as IndoWordNet has them.")] = None,
    wiki: Wiki = None,
    searxng: Searxng = None,
    features: Features = None,
    delay: Annotated[float, Option(metavar="SECONDS", help="Least gap between searches.")] = 1.0,
    user_agent: UserAgent = None,
    limit: Annotated[int, Option(metavar="N", min=1, help="Entries, not counting synonyms.")] = 100,
    to: Annotated[
        Path | None, Option(metavar="FILE", parser=output_path, help="A new file.  [default: standard output]")
    ] = None,
) -> None:
    """Build a genre's word list from a corpus, or by searching."""
    from topicrawl.corpus.writers import write_text
    from topicrawl.genres.nouns import english_nouns, hindi_nouns
    from topicrawl.genres.wordnet import FOLDER, WordNet
    from topicrawl.inputs.text import read_text

    if sum(source is not None for source in (english, hindi, category)) != 1:
        raise InputError("Give one of --english FILE, --hindi FILE, or --category NAME with --wiki URL.")
    if (to := to and file_or_stream(file_in(to, "words.txt"))) and to.exists():
        raise InputError(f"{to} is there already, perhaps with your own changes. Give another place as --to.")
    others = "" if category is not None else "\n".join(read_text(Path(path)) for path in against or ())
    if english:
        entries = english_nouns(read_text(english), others, WordNet(wordnet or FOLDER), limit, is_widened=widen)
    elif hindi:
        entries = hindi_nouns(read_text(hindi), others, read_text(synonyms) if synonyms else None, limit)
    else:
        entries = _retrieve(
            wiki,
            searxng,
            {"delay": delay, "user_agent": user_agent},
            category,
            against or [],
            features or "words",
            limit,
        )
    if to is None:
        show("\n".join(entries), has_tabs=True)
        return
    write_text(to, "".join(f"{entry}\n" for entry in entries))
    say(f"Wrote {counted(len(entries), 'line')} to {to}. Delete those that do not belong: each costs precision.")


def _retrieve(wiki_url: str | None, searxng_url: str | None, options: dict[str, object], *asked: Any) -> list[str]:
    import asyncio

    from topicrawl.config.schema import check_options
    from topicrawl.config.secrets import Secrets
    from topicrawl.config.settings import Settings
    from topicrawl.engine.providers import connect
    from topicrawl.genres.retrieval import retrieve

    settings = Settings(**check_options(options))

    async def work() -> list[str]:
        async with connect(wiki_url, searxng_url, settings, Secrets()) as (wiki, searxng):
            if wiki is None:
                raise InputError("A --category needs its wiki, as in --wiki https://en.wikipedia.org.")
            return await retrieve(wiki, searxng or wiki, *asked)

    return asyncio.run(work())
