"""One search, from the typed query to its hits or its passages."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from topicrawl.pages.facts.annotations import Annotation
from topicrawl.pages.markdown_text import entry_terms, text_of
from topicrawl.search.concepts import Concepts
from topicrawl.search.excerpts import excerpt_of
from topicrawl.search.facets import facets_of
from topicrawl.search.fields import ShownPassage
from topicrawl.search.hits import AsRead, Hit, Hits, Passage, Passages, SectionHit
from topicrawl.search.matching import Matching
from topicrawl.search.passages import names_in
from topicrawl.search.queries import Asked, parse
from topicrawl.search.ranking import Feedback, Ranked, Ranker, SecondOpinion
from topicrawl.search.snippets import snippet_of, terms_in
from topicrawl.search.spelling import corrected, suggested
from topicrawl.search.view import View, narrowed, passages_of
from topicrawl.store.index_metadata import PASSAGES_A_PAGE

EVERYTHING = "*"
MIN_SIZE = 100
Consult = Callable[[View, Matching], SecondOpinion | None]
_MAX_MORE_SECTIONS = 3
_MAX_BEHIND = 0.25  # Of score, for a further section to be shown.
_MIN_HIGHLIGHTED_COSINE = 0.55


class Search:
    def __init__(self, view: View, asked: Asked, feedback: Feedback, consult: Consult) -> None:
        self._view, self._asked = view, asked
        self._matching = Matching(view, asked)
        if correction := corrected(view, asked, self._matching):
            self._matching = Matching(view, parse(correction))
        self._correction = correction
        self._concepts = Concepts(view, self._matching)
        self._ranker = Ranker(view, self._matching, self._concepts, feedback, consult(view, self._matching))
        self._wanted = self._concepts.shown_terms(_MIN_HIGHLIGHTED_COSINE)

    def hits(self, offset: int, limit: int, workload: Mapping[str, int] | None) -> Hits:
        """Facets are counted if there is a `workload` to choose them by."""
        if not self._asks_something:
            return Hits()
        matching, ranking = self._matching, self._ranker.rank(offset, limit)
        hits = Hits(filter(None, map(self._hit, ranking.hits[:limit])), ranking.total)
        hits.is_by_meaning = 0 < len(ranking.without_words) == ranking.total
        self._tell_reading(hits)
        if workload is not None:
            hits.facets = facets_of(self._view, matching, ranking.without_words, workload)
        return hits

    def passages(self, limit: int, size: int | None, may_give: Callable[[str], bool]) -> Passages:
        """Of whichever pages, if `may_give` their URL. Their texts have at most `size` characters together."""
        self._tell_reading(found := Passages())
        for passage in self._passages(limit) if self._asks_something else ():
            if len(found) == limit or (size is not None and size < MIN_SIZE):
                break
            if may_give(passage.url):
                found.append(passage if size is None else replace(passage, text=self._within(passage, size)))
                size = None if size is None else size - len(found[-1].text)
        return found

    @property
    def _asks_something(self) -> bool:
        return bool(self._asked.parts) or self._asked.text.strip() == EVERYTHING

    def _tell_reading(self, found: AsRead) -> None:
        matching = self._matching
        found.unknown_attributes, found.problems = tuple(dict.fromkeys(matching.unknown)), tuple(matching.problems)
        found.filters, found.exclusions = tuple(matching.filters), tuple(matching.exclusions)
        found.is_corrected = self._correction is not None
        found.suggestion = self._correction or suggested(self._view, self._asked, matching)

    def _within(self, passage: Passage, size: int) -> str:
        return excerpt_of(passage.text, size, lambda part: len(terms_in(part, passage.language) & self._wanted))

    def _passages(self, limit: int) -> Iterator[Passage]:
        if self._matching.has_words:
            scores = {key: score for page in self._ranker.rank(0, None).hits for key, score in page.passages.items()}
        else:  # The top of each page that the filters let through.
            scores = {page.number * PASSAGES_A_PAGE: page.score for page in self._ranker.rank(0, 2 * limit).hits}
        for key in sorted(scores, key=lambda key: -scores[key]):
            page, passage = self._view.shown(key // PASSAGES_A_PAGE), self._view.shown_passage(key)
            if page and passage and passage.markdown:
                about = page.title, tuple(passage.headings), passage.markdown, round(scores[key], 6)
                yield Passage(page.url, passage.section_url, *about, page.date, page.language)

    def _hit(self, ranked: Ranked) -> Hit | None:
        page = self._view.shown(ranked.number)
        if page is None or not (sections := self._sections(ranked, page.language)):
            return None
        best, *more = sections
        return Hit(
            url=page.url,
            title=page.title,
            snippet=best.snippet,
            score=round(ranked.score, 6),
            highlights=best.highlights,
            date=page.date,
            language=page.language,
            annotations=tuple(Annotation(*annotation) for annotation in page.annotations),
            is_record=ranked.number < 0,
            section_url=best.section_url,
            headings=best.headings,
            more_sections=tuple(more),
            key=page.key,
        )

    def _sections(self, ranked: Ranked, language: str | None) -> list[SectionHit]:
        best = max(ranked.passages.values(), default=0.0)
        keys = [key for key, score in ranked.passages.items() if score >= best - _MAX_BEHIND]
        if not keys and self._concepts.all:
            keys = self._view.best_passages(narrowed(self._concepts.query(), [passages_of([ranked.number])]), 1)
        found: dict[str, SectionHit] = {}
        for key in keys or [ranked.number * PASSAGES_A_PAGE]:
            if len(found) > _MAX_MORE_SECTIONS:
                break
            if (passage := self._view.shown_passage(key)) and passage.section_url not in found:
                text = text_of(passage.markdown) or self._text_after(key)
                snippet = snippet_of(text, self._wanted, language, self._definition_in(passage, text))
                found[passage.section_url] = SectionHit(passage.section_url, tuple(passage.headings), *snippet)
        return list(found.values())

    def _definition_in(self, passage: ShownPassage, text: str) -> int | None:
        """Where the text defines what was asked for. That says more than a sentence that uses it."""
        heading = passage.headings[-1] if passage.headings else ""
        named = terms_in(heading, None)
        if (
            heading
            and text.startswith(heading[:20])
            and all(named & concept.exact.keys() for concept in self._concepts.all)
        ):
            return 0
        unsaid = set(self._matching.technical) - terms_in(" ".join(passage.headings), None)
        for term in entry_terms(passage.markdown) if unsaid else ():
            if unsaid.intersection(names_in(term)) and (at := f"\n{text}".find(f"\n{term}")) >= 0:
                return at
        return None

    def _text_after(self, key: int) -> str:
        """For a heading that only has subsections."""
        following = self._view.shown_passage(key + 1)
        return text_of(following.markdown) if following else ""
