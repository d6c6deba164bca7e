"""A document's words, terms and traits, for its page and for each of its passages."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from xxhash import xxh3_64_intdigest

from topicrawl.pages.markdown_text import code_characters, linked_characters
from topicrawl.search.documents import Document
from topicrawl.search.passages import IndexedPassage, entries_in, names_in, passages_in, spelt_names_in, unnumbered
from topicrawl.search.terms import term_of, terms_of
from topicrawl.search.zones import Zone
from topicrawl.store.index_metadata import PASSAGES_A_PAGE
from topicrawl.text.glossary import language_of_words
from topicrawl.text.technical import hump_parts, searchable_forms
from topicrawl.text.words import has_unspaced, is_unspaced, paired_words, words
from topicrawl.urls.parsing import path_of

TRAITS = ("opens_page", "opens_section", "has_anchor", "is_term", "depth", "link_share", "code_share", "entries")
LEAD_WORDS = 25
Zones = dict[Zone, list[str]]


@dataclass(slots=True)
class AnalysedPassage:
    passage: IndexedPassage
    key: int
    digest: int
    words: list[str]
    lead_words: list[str]
    """Those of its heading, twice, and its first."""
    zones: Zones
    traits: list[float]


class Analysis:
    def __init__(self, number: int, document: Document) -> None:
        self.number, self.document = number, document
        self._terms_by_text: dict[str, list[str]] = {"": []}
        passages = passages_in(document)
        self.language = document.language or language_of_words(words(f"{document.title} {passages[0].text}"))
        self.title_words = words(document.title)
        self.words = set(self.title_words)
        self.zones = _name_zones(document)
        self.passages = [self._analysed(place, passage) for place, passage in enumerate(passages)]

    def _terms_in(self, text: str) -> list[str]:
        if text not in self._terms_by_text:
            self._terms_by_text[text] = terms_in(text, self.document.language)
        return self._terms_by_text[text]

    def _terms(self, found: Iterable[str]) -> list[str]:
        return terms_of(found, self.document.language)

    def _analysed(self, place: int, passage: IndexedPassage) -> AnalysedPassage:
        body, heading, entries = words(passage.text), words(passage.heading), entries_in(passage)
        self.words.update(body, heading)
        names = names_in(passage.heading, passage.anchor) if passage.opens_section else ()
        title = passage.heading or unnumbered(passage.path[-1].text if passage.path else self.document.title)
        zones: Zones = {
            Zone.BODY: self._terms(body),
            Zone.FORMS: self._terms(_other_forms(passage.text)),
            Zone.HEADING: self._terms_in(passage.heading),
            Zone.OUTER_HEADINGS: self._terms_in(" ".join(outer.text for outer in passage.path[:-1] if outer.level > 1)),
            Zone.NAME: self._terms(names if place else names or names_in(unnumbered(self.document.title))),
            Zone.ENTRY: self._terms_in(" ".join(entries)),
            Zone.ENTRY_NAME: self._terms([name for entry in entries for name in names_in(entry)]),
            Zone.SPELT_NAME: spelt_names_in(title, passage.anchor) if passage.opens_section else [],
            Zone.SPELT_ENTRY: [name for entry in entries for name in spelt_names_in(entry)],
            Zone.ANCHOR: _address_terms(passage.anchor),
        }
        named = [*heading, *hump_parts(passage.heading)] or self.title_words
        digest = xxh3_64_intdigest(f"{self.document.title} {passage.path} {passage.text}".encode(errors="replace")) >> 1
        key, traits = self.number * PASSAGES_A_PAGE + place, _traits(place, passage, len(entries))
        return AnalysedPassage(passage, key, digest, body, [*named, *named, *body[:LEAD_WORDS]], zones, traits)


def text_digest(document: Document) -> int:
    """Of all that an `Analysis` depends on."""
    read = document.url, document.title, document.language or "", str(document.has_anchors), document.markdown
    return xxh3_64_intdigest("\0".join(read).encode(errors="replace")) >> 1


def terms_in(text: str, language: str | None) -> list[str]:
    """Those of its words, and then those of its other forms."""
    return terms_of([*words(text), *_other_forms(text)], language)


def page_zones(document: Document) -> Zones:
    links = [term for anchor in document.anchors for term in terms_in(anchor, document.language)]
    return _name_zones(document) | {Zone.LINKS: links}


def _name_zones(document: Document) -> Zones:
    name = " ".join(unquote(path_of(document.url)).split("/")[-2:])
    return {
        Zone.TITLE: terms_in(unnumbered(document.title), document.language),
        Zone.URL: _address_terms(name.rpartition(".")[0] or name),
    }


def _other_forms(text: str) -> list[str]:
    """A dictionary may cut a compound otherwise in a query than in a sentence. Its pairs of characters still match."""
    pairs = filter(is_unspaced, paired_words(text)) if has_unspaced(text) else ()
    return [*searchable_forms(text), *pairs]


def _address_terms(text: str) -> list[str]:
    """Addresses are often in English where their pages are not."""
    return [term_of(word) for word in [*words(text), *hump_parts(text)] if not word.isdigit()] if text else []


def _traits(place: int, passage: IndexedPassage, entries: int) -> list[float]:
    """In the order of `TRAITS`."""
    length = len(passage.text) + 1
    return [
        place == 0,
        passage.opens_section,
        bool(passage.anchor),
        bool(passage.path and passage.path[-1].indent),
        min(len(passage.path), 6),
        min(1, linked_characters(passage.markdown) / length),
        min(1, code_characters(passage.markdown) / length),
        math.log1p(entries),
    ]
