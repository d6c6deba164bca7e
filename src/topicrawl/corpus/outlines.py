"""A stored page's outline, and one of its sections by itself."""

from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import unquote

from topicrawl.errors import InputError
from topicrawl.pages.chunks import dedented
from topicrawl.pages.sections import Section, section_url, sections_of
from topicrawl.store.stored_pages import StoredPage
from topicrawl.urls.parsing import split_anchor


@dataclass(frozen=True, slots=True)
class OutlineEntry:
    heading: str
    depth: int
    """How many headings are above it."""
    section_url: str
    characters: int
    """Of its Markdown, with its subsections."""


def outline_of(page: StoredPage) -> list[OutlineEntry]:
    sections = list(sections_of(page.markdown))
    return [
        OutlineEntry(
            heading=section.path[-1].text,
            depth=len(section.path) - 1,
            section_url=section_url(page.url, section.path),
            characters=sum(len(text) + 2 for part in _with_inner(sections, place) for text in part.paragraphs),
        )
        for place, section in enumerate(sections)
        if section.lead is not None
    ]


def section_of(page: StoredPage, address: str) -> str:
    """All of the page, if the address names no section."""
    if not (fragment := unquote(split_anchor(address)[1])):
        return page.markdown
    sections = list(sections_of(page.markdown))
    for place, section in enumerate(sections):
        if section.path and fragment in (section.path[-1].anchor, unquote(section_url("", section.path)[1:])):
            texts = [text for part in _with_inner(sections, place) for text in [part.lead, *part.paragraphs] if text]
            return dedented("\n\n".join(texts))
    raise InputError(f"{page.url} has no section #{fragment[:200]}. Its outline lists those that it has.")


def _with_inner(sections: list[Section], place: int) -> list[Section]:
    path = sections[place].path

    def is_inner(section: Section) -> bool:
        return section.path[: len(path)] == path and (len(section.path) > len(path) or section.lead is None)

    return [sections[place], *takewhile(is_inner, map(sections.__getitem__, range(place + 1, len(sections))))]
