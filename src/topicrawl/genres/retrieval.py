"""A word list by retrieval: a wiki category's subcategories are queries, and the result URLs give the entries."""

from collections.abc import Sequence

from topicrawl.errors import ProviderError
from topicrawl.net.providers import MediaWiki, SearchProvider
from topicrawl.urls.genre.features import FeatureKind
from topicrawl.urls.genre.lists import significant
from topicrawl.urls.genre.tokens import tokens_of

_MAX_QUERIES, _RESULTS_A_QUERY = 30, 20
_NEUTRAL_QUERIES = 10


async def retrieve(
    wiki: MediaWiki, provider: SearchProvider, category: str, against: Sequence[str], kind: FeatureKind, most: int
) -> list[str]:
    """What is as common in the results for `against`, or else for the wiki's random titles, is left out."""
    own = await _results(provider, await _queries(wiki, category))
    queries = [query for other in against for query in await _queries(wiki, other)]
    others = await _results(provider, queries or await wiki.random_titles(_NEUTRAL_QUERIES)) - own
    found = significant(list(map(tokens_of, own)), list(map(tokens_of, others)), kind, most)
    if not found:
        raise ProviderError(f"The {len(own)} URLs found have nothing significant in common. Try a wider category.")
    return found


async def _queries(wiki: MediaWiki, category: str) -> list[str]:
    return [category.rpartition(":")[2], *await wiki.subcategories(category, _MAX_QUERIES)]


async def _results(provider: SearchProvider, queries: list[str]) -> set[str]:
    return {hit.url for query in queries for hit in await provider.search(query, _RESULTS_A_QUERY)}
