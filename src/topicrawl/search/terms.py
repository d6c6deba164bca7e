"""How words, attributes and numbers are spelt in the index. Pages and queries both go through here."""

import datetime
import math
import re
import struct
import unicodedata
from collections.abc import Iterable

from xxhash import xxh3_64_intdigest

from topicrawl.models.memo import memoised_by
from topicrawl.pages.facts.values import Money, Value
from topicrawl.text.words import paired_words, script, stem
from topicrawl.urls.parsing import host_of, path_of, readable

SITE, LANGUAGE, TOPIC, DATE = "site", "lang", "topic", "date"
RECORD = "record"
_LONGEST_WORD = 60
_DEEPEST_FOLDER = 6
_ACCENT = re.compile("[\u0300-\u036f]")
_VALUE_BITS = 44  # Of a number's 64, which leaves nine decimal digits. The others hold the attribute's name.


def term_of(word: str, language: str | None = None) -> str:
    """Its stem, and in Latin script without accents, which people leave out of queries. A technical word stays."""
    if word.isascii() and not word.isalnum():
        return word
    term = stem(word[:_LONGEST_WORD], language)
    return term if term.isascii() or script(term) != "LATIN" else _ACCENT.sub("", unicodedata.normalize("NFD", term))


_term_in = memoised_by(term_of, 100_000)


def terms_of(found: Iterable[str], language: str | None) -> list[str]:
    return list(map(_term_in(language), found))


def name_term(term: str) -> str:
    """Of the passages that seem to define it."""
    return f"def:{term}"


def site_tags(url: str) -> list[str]:
    """The host and its parent domains, with and without the port, and the folders of the path."""
    host = host_of(url)
    domains = [own.split(".", n)[-1] for own in (host, re.sub(r":\d+$", "", host)) for n in range(own.count(".") + 1)]
    segments = [part for part in path_of(url).split("/") if part][:_DEEPEST_FOLDER]
    folders = ["/".join([host, *segments[: n + 1]]) for n in range(len(segments))]
    return list(map(site_tag, [*domains, *folders]))


def site_tag(place: str) -> str:
    return f"{SITE}:{'_'.join(readable(place).lower().removeprefix('www.').rstrip('/').split())}"


def language_tag(code: str) -> str:
    return f"{LANGUAGE}:{code}"


def name_tag(name: str) -> str:
    """Of the pages that have this attribute."""
    return f"has:{name}"


def value_tag(name: str, text: str) -> str:
    return f"is:{name}:{'_'.join(paired_words(text))}"


def word_tags(name: str, text: str) -> list[str]:
    return [f"in:{name}:{term_of(word)}" for word in paired_words(text)]


def amount_of(value: Value) -> float | None:
    """A number, a price in whatever currency, or a date's ordinal."""
    if isinstance(value, datetime.date):
        return value.toordinal()
    if isinstance(value, str) or value is None:
        return None
    return float(value.amount if isinstance(value, Money) else value) + 0.0


def number_code(name: str, amount: float, *, is_date: bool) -> int:
    """Codes sort by attribute and then by amount, so that one column of the index serves all attributes."""
    (bits,) = struct.unpack(">Q", struct.pack(">d", amount))
    ordered = bits ^ (2**64 - 1 if math.copysign(1, amount) < 0 else 2**63)
    owner = xxh3_64_intdigest(name.encode(), seed=is_date) >> _VALUE_BITS
    return int(owner << _VALUE_BITS | ordered >> (64 - _VALUE_BITS))
