"""Orders the best matches by their words, their meaning, their neighbours, their authority and users' feedback."""

from dataclasses import dataclass

import numpy as np
from tantivy import DocAddress, Query

from topicrawl.search.fields import RELEVANCE
from topicrawl.search.matching import Matching
from topicrawl.search.view import View, among, narrowed
from topicrawl.text.embeddings import Vector

_CANDIDATES = 200
# What each signal is worth, where the best BM25 score counts 1. The first two were set on Cranfield's questions. The
# next two, by judgement, outweigh them where a page is sought by its own words or its title.
_MEANING, _NEIGHBOURS, _ALL_WORDS, _TITLE = 1.2, 0.7, 0.3, 1.0
_AUTHORITY = 0.15  # By judgement: it settles near ties. Cranfield has no links to set it on.
_NEIGHBOUR_COUNT, _MIN_FOR_NEIGHBOURS = 5, 30
_MIN_CLOSENESS = 0.35  # By judgement, for a page that has none of the words.


@dataclass(frozen=True, slots=True)
class Ranked:
    number: int
    score: float
    address: DocAddress


@dataclass(frozen=True, slots=True)
class Ranking:
    hits: list[Ranked]
    total: int
    is_by_meaning: bool = False


def rank(view: View, matching: Matching, boosts: dict[str, float], offset: int, limit: int) -> Ranking:
    """`boosts` are by URL. The same candidates are ranked whatever the offset, so that no page repeats or is lost."""
    matches, offset = matching.matches(), min(offset, view.searcher.num_docs)
    limit = max(1, min(limit, view.searcher.num_docs))
    if not matching.has_words:
        found, total = view.best(matches, limit, offset, RELEVANCE)
        return Ranking([Ranked(number, *hit) for number, hit in found.items()], total)
    found, total = view.best(matches, _CANDIDATES)
    if favoured := set(view.metadata.numbers_of(url for url in boosts if boosts[url] > 0)) - found.keys():
        found |= view.best(matching.allowed(among(favoured)), len(favoured))[0]
        total += view.count(narrowed(matching.allowed(among(favoured)), excluded=[matches]))
    if not found:
        close = _close_in_meaning(view, matching, boosts)
        return Ranking(close[offset : offset + limit], len(close), is_by_meaning=bool(close))
    head = _reranked(view, matching, list(found), boosts)
    hits = head[offset : offset + limit]
    if len(hits) < limit and total > max(offset, len(head)):
        rest, _ = view.best(narrowed(matches, excluded=[among(found)]), limit - len(hits), max(0, offset - len(head)))
        # These follow in the order of BM25, with scores below all before them.
        hits += [Ranked(number, head[-1].score - 1 / (1 + own), at) for number, (own, at) in rest.items()]
    return Ranking(hits, total)


def _reranked(view: View, matching: Matching, numbers: list[int], boosts: dict[str, float]) -> list[Ranked]:
    candidates = among(numbers)

    def passing(query: Query) -> dict[int, tuple[float, DocAddress]]:
        return view.best(narrowed(query, [candidates]), len(numbers))[0]

    scored = passing(matching.score())
    numbers = sorted(scored)
    urls, vectors, authority = view.metadata.facts(numbers)
    scores = np.array([scored[number][0] for number in numbers])
    scores /= scores.max() or 1
    meaning = matching.meaning()
    scores += _MEANING * (vectors @ meaning)
    if len(numbers) >= _MIN_FOR_NEIGHBOURS and meaning.any():
        scores += _NEIGHBOURS * _of_neighbours(scores, vectors)
    for worth, query in (_ALL_WORDS, matching.all_words()), (_TITLE, matching.title()):
        scores += worth * np.isin(numbers, list(passing(query))) if query else 0
    scores += _AUTHORITY * np.sqrt(authority)
    scores = scores / max(1.0, scores.max()) + [boosts.get(url, 0.0) for url in urls]
    return [Ranked(numbers[n], float(scores[n]), scored[numbers[n]][1]) for n in np.argsort(-scores, kind="stable")]


def _of_neighbours(scores: Vector, vectors: Vector) -> Vector:
    """Pages that are alike tend to answer the same questions. One with no vector is its own neighbour."""
    likeness = vectors @ vectors.T
    np.fill_diagonal(likeness, -1)
    nearest = np.argpartition(-likeness, _NEIGHBOUR_COUNT)[:, :_NEIGHBOUR_COUNT]
    known = (vectors * vectors).sum(axis=1)
    return np.asarray(known * scores[nearest].mean(axis=1) + (1 - known) * scores)


def _close_in_meaning(view: View, matching: Matching, boosts: dict[str, float]) -> list[Ranked]:
    if not matching.missing_words or not (meaning := matching.meaning(is_last_resort=True)).any():
        return []
    found, _ = view.best(matching.allowed(among(view.nearest(meaning, _CANDIDATES))), _CANDIDATES)
    if not found:
        return []
    urls, vectors, _ = view.metadata.facts(list(found))
    scores = vectors @ meaning + [boosts.get(url, 0.0) for url in urls]
    hits = [Ranked(number, float(score), at) for (number, (_, at)), score in zip(found.items(), scores, strict=True)]
    return sorted((hit for hit in hits if hit.score >= _MIN_CLOSENESS), key=lambda hit: (-hit.score, hit.number))
