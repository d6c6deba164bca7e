"""A stored page's chunks, with what it takes to cite them and to know them again."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from xxhash import xxh3_64_hexdigest

from topicrawl.errors import InputError
from topicrawl.pages.chunks import passages_of
from topicrawl.pages.sections import has_section_urls, section_url
from topicrawl.store.stored_pages import StoredPage
from topicrawl.text.identification import language_of_part

_MIN_SIZE = 100


@dataclass(frozen=True, slots=True)
class Chunk:
    """A passage of a page, of a size for retrieval."""

    id: str
    """The page's id and the chunk's number."""
    content_id: str
    """From the page's id and the chunk's text, so an edit elsewhere on the page does not change it."""
    number: int
    """Within its page, from 0."""
    text: str
    """As Markdown."""
    headings: tuple[str, ...]
    """From the page's title down to the chunk's own section. A function's signature counts as one."""
    section_url: str
    """Opens the page at that section."""
    language: str | None
    page: StoredPage


def check_size(size: int) -> None:
    if size < _MIN_SIZE:
        raise InputError(f"--chunk-size is in characters, and must be {_MIN_SIZE} or more.")


def chunks_of(page: StoredPage, size: int) -> Iterator[Chunk]:
    seen: Counter[str] = Counter()
    for number, passage in enumerate(passages_of(page.markdown, size)):
        seen[passage.text] += 1
        yield Chunk(
            id=f"{page.id}-{number}",
            content_id=xxh3_64_hexdigest(f"{page.id} {seen[passage.text]} {passage.text}".encode(errors="replace")),
            number=number,
            text=passage.text,
            headings=tuple(heading.text for heading in passage.path),
            section_url=section_url(page.url, passage.path)
            if has_section_urls(page.media_type, page.markdown)
            else page.url,
            language=language_of_part(passage.text, page.language),
            page=page,
        )
