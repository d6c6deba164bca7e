"""Finds start pages for a topic through a search provider."""

import re
from itertools import chain, zip_longest

from topicrawl.config.run_config import RunConfig
from topicrawl.config.settings import Settings
from topicrawl.engine.providers import connect
from topicrawl.errors import InputError, ProviderError
from topicrawl.focus.examples import common_stems
from topicrawl.focus.terms import split_exclusions
from topicrawl.net.providers import SearchProvider
from topicrawl.text.common_words import telling_words

_PAGES_A_TOPIC = 10
_MAX_QUERIES = 6
_EXAMPLE_WORDS = 3


async def discover(config: RunConfig) -> list[str]:
    asked = Settings(**config.given)
    shown = [example for example in config.file_examples if example.is_positive]
    texts = [*(split_exclusions(text)[0] for text in asked.topics), *(path.rpartition("/")[2] for path in asked.nodes)]
    if shown and not texts:
        texts = [" ".join(common_stems(shown, [])[:_EXAMPLE_WORDS])]
    if not texts:
        raise InputError("--discover needs something to search for. Add a --topic, a --node or an --example file.")
    async with connect(config.wiki, config.searxng, asked, config.secrets) as providers:
        found = [await _search(provider, text) for provider in providers if provider for text in texts]
    if urls := list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*found))))):
        return urls
    raise ProviderError("The search found no page. Describe the topic in other words, or give a URL to start from.")


async def _search(provider: SearchProvider, text: str) -> list[str]:
    """A search for all of a description may find nothing, so its phrases follow, and then its words."""
    queries = dict.fromkeys(
        " ".join(telling_words(part)) for part in [text, *re.split("[:,;]", text), *telling_words(text)]
    )
    found: dict[str, None] = {}
    for query in list(filter(None, queries))[:_MAX_QUERIES]:
        found |= dict.fromkeys(hit.url for hit in await provider.search(query, _PAGES_A_TOPIC))
        if len(found) >= _PAGES_A_TOPIC:
            break
    return list(found)[:_PAGES_A_TOPIC]
