"""How the names of columns and annotations are spelt."""

import re
import unicodedata

import regex

_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_MAX_WORDS = 5
_SIGNS = {"#": "number", "%": "percent"}
# Our labels for schema.org's properties, where they differ.
_PROPERTIES = {
    "headline": "title",
    "name": "title",
    "date_published": "date",
    "date_created": "date",
    "start_date": "date",
    "rating_value": "rating",
    "low_price": "price",
    "telephone": "phone",
    "street_address": "address",
    "address_locality": "city",
    "review_body": "review",
    "text": "description",
    "creator": "author",
    "review_count": "reviews",
    "rating_count": "ratings",
    "price_currency": "currency",
    "article_section": "category",
    "address_region": "state",
    "address_country": "country",
}


def as_label(text: str, max_words: int | None = _MAX_WORDS) -> str:
    """Such as last_modified. Spelling is kept, which `text.words` would fold."""
    found = _WORD.findall(_HUMP.sub(" ", unicodedata.normalize("NFKC", text[:200])).lower())
    return "_".join(found[:max_words]) or _SIGNS.get(text.strip(), "")


def label_of_property(name: str) -> str:
    return _PROPERTIES.get(label := as_label(name), label)
