"""What the ranker knows of each candidate passage: of the passage itself, of its page, and of the query."""

from itertools import islice

import numpy as np
from tantivy import Query

from topicrawl.search.analysis import LEAD_WORDS, TRAITS
from topicrawl.search.candidates import Candidates
from topicrawl.search.concepts import Concept, Concepts
from topicrawl.search.matching import Matching
from topicrawl.search.occurrences import EXACT, RELATED, Occurrences
from topicrawl.search.view import View, among, narrowed
from topicrawl.search.zones import Zone
from topicrawl.store.sketches import unpacked
from topicrawl.text.embeddings import DIMENSIONS, Vector, unit
from topicrawl.text.technical import names_as_spelt

Signals = dict[str, Vector]
_MAX_SPELT = 12
_K1, _B, _USUAL_WORDS = 1.2, 0.6, 100
_NEIGHBOUR_COUNT, _MIN_FOR_NEIGHBOURS, _LEADERS = 5, 30, 5


def signals_of(view: View, matching: Matching, concepts: Concepts, candidates: Candidates) -> Signals:
    signals = _of_words(concepts, candidates) | _of_meaning(concepts, candidates) | _of_spelling(matching, candidates)
    signals |= {
        name: values[candidates.owners] for name, values in _of_pages(view, matching, concepts, candidates).items()
    }
    traits = np.frombuffer(b"".join(row.traits for row in candidates.passages), "<f2").reshape(-1, len(TRAITS))
    signals |= dict(zip(TRAITS, traits.astype(np.float32).T, strict=True))
    # A query that the title answers in full asks for the page, and not for a section that happens to repeat it.
    signals["is_top_of_named_page"] = signals["opens_page"] * signals["title"] ** 4
    signals |= _among_others(signals, candidates)
    words = [concept for concept in concepts.all if not concept.is_technical]
    of_query = {
        "query_length": np.log1p(len(words)),
        "query_is_technical": len(words) < len(concepts.all),
        "query_missing": sum(not concept.exact for concept in words) / max(1, len(words)),
        "query_is_foreign": sum(concept.is_foreign for concept in words) / max(1, len(words)),
        "query_best_cover": signals["anywhere"].max(),
    }
    return signals | {name: np.full(len(traits), value, np.float32) for name, value in of_query.items()}


def _of_words(concepts: Concepts, candidates: Candidates) -> Signals:
    """Most are the share of the query's weight that is found in some place, as it is or through related words."""
    own = Occurrences(concepts.all, [row.tokens for row in candidates.passages])
    page, owners = Occurrences(concepts.all, [row.tokens for row in candidates.pages]), candidates.owners
    weights = np.array([concept.rarity * concept.meaningfulness**0.5 for concept in concepts.all], np.float32)
    weights /= weights.sum() or 1
    heading, title, body = own.best(Zone.HEADING), page.best(Zone.TITLE)[owners], own.best(Zone.BODY, Zone.FORMS)
    address = np.maximum(own.best(Zone.ANCHOR), page.best(Zone.URL)[owners])
    name, entry_name = own.best(Zone.NAME), own.best(Zone.ENTRY_NAME)
    headings = np.maximum.reduce([heading, title, name, address, own.best(Zone.OUTER_HEADINGS)])
    lead = own.best(Zone.BODY, before=LEAD_WORDS)
    counts = own.counts(Zone.BODY, Zone.FORMS) + 2 * heading + title
    damping = _K1 * (1 - _B + _B * own.sizes[:, Zone.BODY] / _USUAL_WORDS)
    found = {
        "heading": heading,
        "title": title,
        "address": address,
        "headings": headings,
        "lead": lead,
        "front": np.maximum(headings, lead),
        "body": body,
        "anywhere": np.maximum(headings, body),
        "links": page.best(Zone.LINKS)[owners],
        "name": name,
        "entry": own.best(Zone.ENTRY),
        "bm25": counts / (counts + damping[:, None, None]),
    }
    shares = {name: values @ weights for name, values in found.items()}
    shares |= {f"within_{width}": own.best_window(weights, width) for width in (4, 12)}
    shares |= {f"pairs_{gap}": own.pairs(gap).sum(axis=2) / max(1, len(weights) - 1) for gap in (1, 3)}
    has_heading = own.sizes[:, Zone.HEADING, None] > 0
    shares["heading_filled"], shares["title_filled"] = own.filled(Zone.HEADING), page.filled(Zone.TITLE)[owners]
    shares["url_filled"] = page.filled(Zone.URL)[owners]
    # The top of a page is headed by its title.
    shares["is_its_heading"] = np.where(
        has_heading, shares["heading"] * shares["heading_filled"], shares["title"] * shares["title_filled"]
    )
    signals = {name: values[:, EXACT] for name, values in shares.items()}
    signals |= {f"related_{name}": values[:, RELATED] for name, values in shares.items()}
    # A name is the query's technical words, or else its rarest word.
    is_name = np.array([concept.is_technical for concept in concepts.all], np.float32)
    is_name = is_name if is_name.any() else (weights == weights.max(initial=0)).astype(np.float32)
    of_name = is_name * weights / (is_name @ weights or 1)
    for place, values in {"defined": name, "listed": entry_name, "used": body, "headed": heading}.items():
        signals[f"name_{place}"] = values[:, EXACT] @ of_name
    # As for a command's option: the title has the command, and an entry the option.
    is_placed = np.maximum.reduce([title, name, heading, found["entry"]])[:, EXACT].min(axis=1, initial=1)
    signals["name_defined_in_place"] = is_placed * (np.maximum(name, entry_name)[:, EXACT] @ of_name > 0)
    signals["name_count"] = np.log1p(counts[:, EXACT] @ of_name)
    signals["length"] = np.log1p(own.sizes[:, Zone.BODY]).astype(np.float32)
    return signals


def _of_spelling(matching: Matching, candidates: Candidates) -> Signals:
    names = dict.fromkeys(name for part in matching.sought for name in names_as_spelt(part.typed))
    sought = [Concept({name: 1.0}, {}, 1.0, 1.0) for name in islice(names, _MAX_SPELT)]
    found, count = Occurrences(sought, [row.tokens for row in candidates.passages]), max(1, len(sought))
    return {
        "spelt_as_name": found.best(Zone.SPELT_NAME)[:, EXACT].sum(axis=1) / count,
        "spelt_as_entry": found.best(Zone.SPELT_ENTRY)[:, EXACT].sum(axis=1) / count,
    }


def _of_meaning(concepts: Concepts, candidates: Candidates) -> Signals:
    vectors = unpacked([row.vector for row in candidates.passages], DIMENSIONS)
    leads = unpacked([row.lead_vector for row in candidates.passages], DIMENSIONS)
    # What all candidates share says nothing between them.
    common = unit(vectors.mean(axis=0))
    particular = unit(concepts.vector - (concepts.vector @ common) * common)
    return {
        "closeness": vectors @ concepts.vector,
        "lead_closeness": leads @ concepts.vector,
        "particular_closeness": vectors @ particular,
    }


def _of_pages(view: View, matching: Matching, concepts: Concepts, candidates: Candidates) -> Signals:
    numbers = [page.number for page in candidates.pages]

    def passing(query: Query | None) -> Vector:
        found = view.best(narrowed(query, [among(numbers)]), len(numbers))[0] if query else {}
        return np.array([number in found for number in numbers], np.float32)

    vectors = unpacked([page.vector for page in candidates.pages], DIMENSIONS)
    scores = np.array([candidates.word_scores.get(number, 0.0) for number in numbers], np.float32)
    scores /= scores.max() or 1
    closeness = vectors @ concepts.vector
    both = scores + closeness
    leaders = unit(vectors[np.argsort(-both, kind="stable")[:_LEADERS]].mean(axis=0) - vectors.mean(axis=0))
    return {
        "page_bm25": scores,
        "page_closeness": closeness,
        "page_neighbours": _of_neighbours(both, vectors) - both.max(),
        "page_like_leaders": vectors @ leaders,
        "page_has_all": passing(matching.all_words()),
        "page_is_titled_so": passing(matching.title()),
        "page_authority": np.sqrt([page.authority for page in candidates.pages], dtype=np.float32),
        "page_passages": np.log([page.passages for page in candidates.pages], dtype=np.float32),
    }


def _of_neighbours(scores: Vector, vectors: Vector) -> Vector:
    """Pages that are alike tend to answer the same questions. One with no vector is its own neighbour."""
    if len(scores) < _MIN_FOR_NEIGHBOURS:
        return scores
    likeness = vectors @ vectors.T
    np.fill_diagonal(likeness, -1)
    nearest = np.argpartition(-likeness, _NEIGHBOUR_COUNT)[:, :_NEIGHBOUR_COUNT]
    known = (vectors * vectors).sum(axis=1)
    return np.asarray(known * scores[nearest].mean(axis=1) + (1 - known) * scores)


def _among_others(signals: Signals, candidates: Candidates) -> Signals:
    found = {}
    for name in "bm25", "related_bm25", "related_front", "closeness", "lead_closeness", "page_closeness":
        found[f"{name}_behind"] = signals[name] - signals[name].max()
    rough, owners = found["related_bm25_behind"] + found["closeness_behind"], candidates.owners
    best = np.full(len(candidates.pages), -np.inf, np.float32)
    np.maximum.at(best, owners, rough)
    found["best_of_its_page"] = best[owners]
    found["mass_of_its_page"] = np.log(np.bincount(owners, np.exp(8 * rough)) + 1e-2)[owners].astype(np.float32)
    return found
