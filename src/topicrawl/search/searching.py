"""One search, from the typed query to its hits."""

from collections.abc import Mapping

from topicrawl.pages.facts.annotations import Annotation
from topicrawl.search.facets import facets_of
from topicrawl.search.fields import shown_of
from topicrawl.search.hits import Hit, Hits
from topicrawl.search.matching import Matching
from topicrawl.search.queries import Asked, parse
from topicrawl.search.ranking import Ranked, rank
from topicrawl.search.snippets import highlights_in, snippet_of
from topicrawl.search.terms import term_of
from topicrawl.search.view import View

EVERYTHING = "*"
_MAX_MENDED, _MAX_TRIED = 4, 3


def search(
    view: View, asked: Asked, offset: int, limit: int, boosts: dict[str, float], workload: Mapping[str, int] | None
) -> Hits:
    """Facets are counted if there is a `workload` to choose them by."""
    if not asked.parts and asked.text.strip() != EVERYTHING:
        return Hits()
    matching = Matching(view, asked)
    ranking = rank(view, matching, boosts, offset, limit)
    hits = Hits((_hit(view, own, matching.terms) for own in ranking.hits[:limit]), ranking.total)
    hits.is_by_meaning, hits.unknown_attributes = ranking.is_by_meaning, tuple(dict.fromkeys(matching.unknown))
    hits.suggestion = _mended(view, asked.text, matching.missing_words)
    if workload is not None:
        hits.facets = facets_of(view, matching, workload)
    return hits


def _hit(view: View, ranked: Ranked, wanted: set[str]) -> Hit:
    url, title, text, date, language, stored = shown_of(view.searcher.doc(ranked.address))
    snippet, highlights = snippet_of(text, wanted, language)
    annotations = tuple(Annotation(*own) for own in stored)
    return Hit(url, title, snippet, round(ranked.score, 6), highlights, date, language, annotations, ranked.number < 0)


def _mended(view: View, typed: str, missing: list[str]) -> str | None:
    text = typed
    for word in missing[:_MAX_MENDED]:
        options = view.vocabulary.corrections(word)[:_MAX_TRIED]
        # The vocabulary keeps the words of removed pages for a while.
        if better := next((own for own in options if view.count(Matching(view, parse(own)).matches())), None):
            for start, end in reversed(highlights_in(text, {term_of(word)}, None)):
                text = text[:start] + better + text[end:]
    return None if text == typed else text
