"""Cuts a document into the passages that are ranked: its sections, and the parts of the long ones."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from topicrawl.pages.chunks import Passage, dedented, split_section
from topicrawl.pages.markdown_text import entry_terms, text_of
from topicrawl.pages.sections import Heading, section_url, sections_of
from topicrawl.search.documents import Document
from topicrawl.store.index_metadata import PASSAGES_A_PAGE
from topicrawl.text.technical import endings_of, is_lone_sign, names_as_spelt, technical_words
from topicrawl.text.words import words

SIZE = 2000  # Characters of Markdown, as a chunk has by default.
_ENTRY_PIECES = 4
_CALLED = re.compile(r"([\w.:$@?-]{1,100}) ?\(")
_NUMBERING = re.compile(r"^(?:[A-Z]\.)?[\d.]+\s+")


@dataclass(frozen=True, slots=True)
class IndexedPassage:
    path: tuple[Heading, ...]
    section_url: str
    markdown: str
    text: str
    opens_section: bool

    @property
    def heading(self) -> str:
        """Without its number. The page's top has none."""
        return unnumbered(self.path[-1].text) if self.path and self.path[-1].level > 1 else ""

    @property
    def anchor(self) -> str:
        return self.path[-1].anchor if self.heading else ""


def passages_in(document: Document) -> list[IndexedPassage]:
    """At least one."""
    found: list[IndexedPassage] = []
    for passage in islice(_cut(document.markdown), PASSAGES_A_PAGE):
        address = section_url(document.url, passage.path) if document.has_anchors else document.url
        markdown = dedented(passage.text)
        opens_section = passage.lead is not None or not found
        found.append(IndexedPassage(passage.path, address, markdown, text_of(markdown), opens_section))
    return found or [IndexedPassage((), document.url, "", "", True)]


def unnumbered(heading: str) -> str:
    return _NUMBERING.sub("", heading)


@lru_cache(maxsize=5000)
def names_in(heading: str, anchor: str = "") -> tuple[str, ...]:
    """What a heading seems to define, in each way that it may be asked for: the words and technical words."""
    called = _CALLED.search(heading)
    pieces = [called[1]] if called else [piece for piece in heading.split()[:_ENTRY_PIECES] if piece[0] not in "<["]
    wholes = technical_words(" ".join(pieces)) + list(filter(is_lone_sign, pieces))
    found = words(pieces[0]) if len(pieces) == 1 and not wholes else []
    # An anchor often has the name in full, where the heading has only its end.
    ends = {ending for name in [*wholes, *found] for ending in endings_of(name)[-1:]} | set(words(heading)[:3])
    wholes += [name for name in technical_words(anchor) if ends.intersection(endings_of(name)[1:])]
    return tuple(dict.fromkeys([*found, *wholes, *(ending for name in wholes for ending in endings_of(name))]))


def spelt_names_in(heading: str, anchor: str = "") -> list[str]:
    """Of a signature, only what is called. Sphinx writes "module-" before a module's name."""
    called = _CALLED.search(heading)
    names = names_as_spelt(called[1] if called else heading)
    names += [name for name in names_as_spelt(anchor.rpartition("-")[2]) if endings_of(name)[1:]]
    return list(dict.fromkeys(ending for name in names for ending in endings_of(name)))


def entries_in(passage: IndexedPassage) -> list[str]:
    return [" ".join(term.split()[:_ENTRY_PIECES]) for term in entry_terms(passage.markdown)]


def _cut(markdown: str) -> Iterator[Passage]:
    for section in sections_of(markdown):
        if section.paragraphs:
            yield from split_section(section, SIZE)
        elif section.lead:
            yield Passage(section.path, "", section.lead)
