"""The fields of the two indexes, of pages and of passages, and how a document fills them."""

import datetime
import json
from typing import Any, NamedTuple

import tantivy

from topicrawl.search import terms
from topicrawl.search.analysis import AnalysedPassage, Analysis, Zones, terms_in
from topicrawl.search.documents import Document
from topicrawl.search.facet_values import attribute_value, group_values
from topicrawl.search.vocabulary import SPELLINGS, spelling_terms
from topicrawl.search.zones import Zone
from topicrawl.store.index_metadata import TextTerms
from topicrawl.text.words import words
from topicrawl.urls.parsing import host_of

ID, BODY, TITLE, TAGS, NUMBERS, RELEVANCE, SHOWN = "id", "body", "title", "tags", "numbers", "relevance", "shown"
GROUPS, VALUES, PAGE = "groups", "values", "page"
# One field with some parts repeated scores as BM25F does, and a word costs one lookup.
_TITLE_WEIGHT, _HEADING_WEIGHT = 3, 2
_ZONE_WEIGHTS = {Zone.HEADING: 3} | dict.fromkeys(
    [Zone.BODY, Zone.FORMS, Zone.OUTER_HEADINGS, Zone.NAME, Zone.ANCHOR, Zone.TITLE, Zone.URL], 1
)
_LONGEST_SEARCHED_VALUE = 100
_to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class ShownPage(NamedTuple):
    url: str
    key: str
    title: str
    date: str | None
    language: str | None
    annotations: list[Any]


class ShownPassage(NamedTuple):
    section_url: str
    headings: list[str]
    markdown: str


def _schema() -> tantivy.Schema:
    """Words are cut and stemmed by us: tantivy's tokenizers break Indic words at their vowel signs."""
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field(ID, indexed=True, fast=True)
    builder.add_text_field(BODY, tokenizer_name="whitespace")
    for name in TITLE, TAGS, SPELLINGS:
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="basic")
    for name in GROUPS, VALUES:
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic", fast=True)
    builder.add_unsigned_field(NUMBERS, fast=True)
    builder.add_float_field(RELEVANCE, fast=True)
    builder.add_bytes_field(SHOWN, stored=True)
    return builder.build()


def _passage_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field(ID, indexed=True, fast=True)
    builder.add_integer_field(PAGE, indexed=True)
    builder.add_text_field(BODY, tokenizer_name="whitespace", index_option="freq")
    builder.add_bytes_field(SHOWN, stored=True)
    return builder.build()


SCHEMA, PASSAGE_SCHEMA = _schema(), _passage_schema()


def title_term(title_words: list[str]) -> str:
    """The whole title as one term, for the query that names a page."""
    return "_".join(title_words)[:200]


def text_terms(analysis: Analysis) -> TextTerms:
    text, headings = [], []
    for part in analysis.passages:
        if part.passage.opens_section:
            headings += [part.zones[Zone.HEADING]] * _HEADING_WEIGHT
        text += part.zones[Zone.BODY]
    forms = [[*part.zones[Zone.FORMS], *_names(part.zones)] for part in analysis.passages]
    titles = [terms_in(analysis.document.title, analysis.document.language)] * _TITLE_WEIGHT
    parts = list(map(" ".join, [text, *titles, *headings, *forms]))
    return TextTerms(parts, " ".join(map(spelling_terms, analysis.words)), len(analysis.passages))


def entry_of(number: int, document: Document, text: TextTerms) -> tantivy.Document:
    entry = tantivy.Document()
    facts = [
        own.text for own in document.annotations if len(own.text) < _LONGEST_SEARCHED_VALUE and own.name != "title"
    ]
    for part in text.parts:
        entry.add_text(BODY, part)
    for said in *document.anchors, *facts:
        entry.add_text(BODY, " ".join(terms_in(said, document.language)))
    entry.add_integer(ID, number)
    entry.add_text(TITLE, title_term(words(document.title)))
    entry.add_text(SPELLINGS, text.spellings)
    entry.add_float(RELEVANCE, document.relevance)
    entry.add_text(TAGS, " ".join(_tags(number, document)))
    _add_values(entry, document)
    annotations = [(own.name, own.text, own.source) for own in document.annotations]
    _store(entry, ShownPage(document.url, document.key, document.title, document.date, document.language, annotations))
    return entry


def passage_entry_of(analysis: Analysis, part: AnalysedPassage) -> tantivy.Document:
    """A record is found through its own entry alone."""
    entry, passage = tantivy.Document(), part.passage
    entry.add_integer(ID, part.key)
    entry.add_integer(PAGE, analysis.number)
    if analysis.number > 0:
        zones = analysis.zones | part.zones
        found: list[str] = []
        for zone, weight in _ZONE_WEIGHTS.items():
            found += zones[zone] * weight
        found += map(terms.name_term, [*zones[Zone.NAME], *zones[Zone.ENTRY_NAME]])
        entry.add_text(BODY, " ".join(found))
    _store(entry, ShownPassage(passage.section_url, [heading.text for heading in passage.path], passage.markdown))
    return entry


def shown_of(entry: tantivy.Document) -> list[Any]:
    """The fields of a `ShownPage` or a `ShownPassage`."""
    return list(json.loads(entry[SHOWN][0]))


def _store(entry: tantivy.Document, shown: ShownPage | ShownPassage) -> None:
    entry.add_bytes(SHOWN, _to_json(shown).encode(errors="replace"))


def _names(zones: Zones) -> list[str]:
    """Those that the text may not have, such as a method's name with that of its class."""
    return [name for name in [*zones[Zone.NAME], *zones[Zone.ENTRY_NAME]] if name.isascii() and not name.isalnum()]


def _tags(number: int, document: Document) -> list[str]:
    tags = [*terms.site_tags(document.url), *[terms.RECORD] * (number < 0)]
    tags += [terms.language_tag(document.language)] if document.language else []
    for subject in filter(None, [document.topic, document.node]):
        tags += [*terms.word_tags(terms.TOPIC, subject), terms.value_tag(terms.TOPIC, subject)]
    for own in document.annotations:
        tags += [terms.name_tag(own.name), terms.value_tag(own.name, own.text), *terms.word_tags(own.name, own.text)]
    return tags


def _add_values(entry: tantivy.Document, document: Document) -> None:
    for value in group_values(host_of(document.url), document.language, document.topic, document.node, document.date):
        entry.add_text(GROUPS, value)
    if document.date:
        day = datetime.date.fromisoformat(document.date).toordinal()
        entry.add_unsigned(NUMBERS, terms.number_code(terms.DATE, day, is_date=True))
    for own in document.annotations:
        if own.name == terms.DATE and document.date:
            continue
        typed = own.value
        if (amount := terms.amount_of(typed)) is not None:
            entry.add_unsigned(NUMBERS, terms.number_code(own.name, amount, is_date=isinstance(typed, datetime.date)))
        if facet := attribute_value(own.name, own.text, typed):
            entry.add_text(VALUES, facet)
