"""A document's terms, vectors and traits, for its page and for each of its passages."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain, repeat
from urllib.parse import unquote

import numpy as np
from xxhash import xxh3_64_intdigest

from topicrawl.pages.markdown_text import code_characters, linked_characters
from topicrawl.search.documents import Document
from topicrawl.search.meaning import vector_of
from topicrawl.search.passages import IndexedPassage, entries_in, names_in, passages_in, spelt_names_in, unnumbered
from topicrawl.search.terms import term_of
from topicrawl.search.zones import Zone, tokens_of
from topicrawl.store.index_metadata import PASSAGES_A_PAGE, DocumentRow, PassageRow
from topicrawl.store.sketches import packed
from topicrawl.text.embeddings import unit
from topicrawl.text.glossary import language_of_words
from topicrawl.text.technical import hump_parts, searchable_forms
from topicrawl.text.words import has_unspaced, is_unspaced, paired_words, words
from topicrawl.urls.parsing import path_of

TRAITS = ("opens_page", "opens_section", "has_anchor", "is_term", "depth", "link_share", "code_share", "entries")
LEAD_WORDS = 25
# A passage's vector is the sum of the unit vectors of its text and of these.
_OF_LEAD, _OF_TITLE = 0.6, 0.3
Zones = dict[Zone, list[str]]


@dataclass(frozen=True, slots=True)
class AnalysedPassage:
    passage: IndexedPassage
    zones: Zones
    row: PassageRow


class Analysis:
    def __init__(self, number: int, document: Document) -> None:
        self.number, self.document = number, document
        passages = passages_in(document)
        self.language = document.language or language_of_words(words(f"{document.title} {passages[0].text}"))
        self.words = set(title_words := words(document.title))
        self._title_vector = vector_of(Counter(title_words), self.language)
        title, name = unnumbered(document.title), " ".join(unquote(path_of(document.url)).split("/")[-2:])
        self.zones: Zones = {
            Zone.TITLE: self.terms_in(title),
            Zone.URL: _address_terms(name.rpartition(".")[0] or name),
            Zone.LINKS: list(chain.from_iterable(map(self.terms_in, document.anchors))),
        }
        self.passages = [self._analysed(place, passage) for place, passage in enumerate(passages)]
        vector = packed(np.frombuffer(document.vector, "<f2").astype(np.float32))
        self.row = DocumentRow(number, document.key, document.url, len(passages), vector, tokens_of(self.zones))

    def terms_in(self, text: str) -> list[str]:
        """Those of its words, and then those of its other forms."""
        return self._terms([*words(text), *_other_forms(text)])

    def _terms(self, found: list[str]) -> list[str]:
        return list(map(term_of, found, repeat(self.document.language)))

    def _analysed(self, place: int, passage: IndexedPassage) -> AnalysedPassage:
        body, heading, entries = words(passage.text), words(passage.heading), entries_in(passage)
        self.words.update(body, heading)
        names = names_in(passage.heading, passage.anchor) if passage.opens_section else []
        title = passage.heading or unnumbered(passage.path[-1].text if passage.path else self.document.title)
        zones: Zones = {
            Zone.BODY: self._terms(body),
            Zone.FORMS: self._terms(_other_forms(passage.text)),
            Zone.HEADING: self.terms_in(passage.heading),
            Zone.OUTER_HEADINGS: self.terms_in(" ".join(outer.text for outer in passage.path[:-1] if outer.level > 1)),
            Zone.NAME: self._terms(names if place else names or names_in(unnumbered(self.document.title))),
            Zone.ENTRY: self.terms_in(" ".join(entries)),
            Zone.ENTRY_NAME: self._terms([name for entry in entries for name in names_in(entry)]),
            Zone.SPELT_NAME: spelt_names_in(title, passage.anchor) if passage.opens_section else [],
            Zone.SPELT_ENTRY: [name for entry in entries for name in spelt_names_in(entry)],
            Zone.ANCHOR: _address_terms(passage.anchor),
        }
        named = [*heading, *hump_parts(passage.heading)] or words(self.document.title)
        lead = vector_of(Counter([*named, *named, *body[:LEAD_WORDS]]), self.language)
        text = vector_of({word: count**0.5 for word, count in Counter(body).items()}, self.language)
        vector = unit(text + _OF_LEAD * lead + _OF_TITLE * self._title_vector)
        digest = xxh3_64_intdigest(f"{self.document.title} {passage.path} {passage.text}".encode(errors="replace")) >> 1
        key, traits = self.number * PASSAGES_A_PAGE + place, _traits(place, passage, len(entries))
        row = PassageRow(key, digest, traits, packed(vector), packed(lead), tokens_of(zones))
        return AnalysedPassage(passage, zones, row)


def _other_forms(text: str) -> list[str]:
    """A dictionary may cut a compound otherwise in a query than in a sentence. Its pairs of characters still match."""
    pairs = filter(is_unspaced, paired_words(text)) if has_unspaced(text) else ()
    return [*searchable_forms(text), *pairs]


def _address_terms(text: str) -> list[str]:
    """Addresses are often in English where their pages are not."""
    return [term_of(word) for word in [*words(text), *hump_parts(text)] if not word.isdigit()]


def _traits(place: int, passage: IndexedPassage, entries: int) -> bytes:
    """In the order of `TRAITS`."""
    length = len(passage.text) + 1
    values = [
        place == 0,
        passage.opens_section,
        bool(passage.anchor),
        bool(passage.path and passage.path[-1].indent),
        min(len(passage.path), 6),
        min(1, linked_characters(passage.markdown) / length),
        min(1, code_characters(passage.markdown) / length),
        np.log1p(entries),
    ]
    return np.array(values, "<f2").tobytes()
