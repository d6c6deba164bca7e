"""The index's fields, and how a document fills them."""

import datetime
import json
from itertools import repeat
from typing import Any

import tantivy

from topicrawl.search import terms
from topicrawl.search.documents import Document
from topicrawl.search.facet_values import attribute_value, group_values
from topicrawl.search.vocabulary import SPELLINGS, spelling_terms
from topicrawl.text.words import has_unspaced, is_unspaced, paired_words, words
from topicrawl.urls.parsing import host_of

ID, BODY, TITLE, TAGS, NUMBERS, RELEVANCE, SHOWN = "id", "body", "title", "tags", "numbers", "relevance", "shown"
GROUPS, VALUES = "groups", "values"
# One field with the title repeated scores as BM25F does, and a word costs one lookup. Headings are in the text too.
_TITLE_WEIGHT = 3
_LONGEST_SEARCHED_VALUE = 100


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


SCHEMA = _schema()


def title_term(title_words: list[str]) -> str:
    """The whole title as one term, for the query that names a page."""
    return "_".join(title_words)[:200]


def entry_of(number: int, document: Document) -> tantivy.Document:
    entry, title, text_words = tantivy.Document(), words(document.title), words(document.text)
    facts = [
        own.text for own in document.annotations if len(own.text) < _LONGEST_SEARCHED_VALUE and own.name != "title"
    ]
    parts = [text_words, *[title] * _TITLE_WEIGHT, *map(words, [*document.headings, *document.anchors, *facts])]
    for part in parts:
        entry.add_text(BODY, " ".join(map(terms.term_of, part, repeat(document.language))))
    # A dictionary may cut a compound otherwise in a query than in its sentence. Its pairs of characters still match.
    for text in filter(has_unspaced, [document.title, document.text]):
        entry.add_text(BODY, " ".join(filter(is_unspaced, paired_words(text))))
    entry.add_integer(ID, number)
    entry.add_text(TITLE, title_term(title))
    entry.add_text(SPELLINGS, " ".join(map(spelling_terms, {*text_words, *title})))
    entry.add_float(RELEVANCE, document.relevance)
    entry.add_text(TAGS, " ".join(_tags(number, document)))
    _add_values(entry, document)
    annotations = [(own.name, own.text, own.source) for own in document.annotations]
    shown = [document.url, document.title, document.text, document.date, document.language, annotations]
    entry.add_bytes(SHOWN, json.dumps(shown, ensure_ascii=False).encode(errors="replace"))
    return entry


def shown_of(entry: tantivy.Document) -> Any:
    """The URL, title, text, date, language and annotations."""
    return json.loads(entry[SHOWN][0])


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
