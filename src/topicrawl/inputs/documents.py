"""`extract`, and the reading of files that are not text: PDFs, scans and office files."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from topicrawl.errors import InputError
from topicrawl.pages.classifier.model import BlockModel
from topicrawl.pages.decoding import decode, is_binary, query_encoding
from topicrawl.pages.formats import UnreadableError, is_office, is_pdf
from topicrawl.pages.page import Page
from topicrawl.pages.plain import Plain
from topicrawl.pages.selectors import Selectors
from topicrawl.urls.parsing import resolve


def is_document(content: bytes) -> bool:
    return is_pdf(content) or is_office(content)


def plain_document(content: bytes) -> Plain:
    """Raises UnreadableError. The libraries are loaded only by a reader that meets such a file."""
    if is_pdf(content):
        from topicrawl.inputs.tesseract import Tesseract
        from topicrawl.pages.pdf.document import plain_pdf

        return plain_pdf(content, Tesseract())
    from topicrawl.pages.office.document import plain_office

    return plain_office(content)


def extract(
    html: str | bytes,
    url: str | None = None,
    *,
    model: BlockModel | None = None,
    content: str | Iterable[str] | None = None,
    drop: str | Iterable[str] | None = None,
) -> Page:
    """Read a page. Bytes are a PDF, an office file, or HTML in any encoding; with no text in them, the page is empty.

    `url` is what relative links are resolved against, and `model` takes the place of the built-in one.
    `content` and `drop` are CSS selectors: for all that is content, where they match anything, and for what never is.
    """
    selectors = Selectors.checked(content, drop)
    if not isinstance(html, str | bytes):
        raise InputError(f"extract() takes a page's HTML as str or bytes, not {type(html).__name__}.")
    if not isinstance(model, BlockModel | None):
        raise InputError(f"extract() takes a BlockModel as its model. Give BlockModel.load({model!r}).")
    if isinstance(html, bytes) and is_document(html):
        with suppress(UnreadableError):
            return Page(plain_document(html), resolve(url) if url else None)
    encoding = None
    if isinstance(html, bytes):
        encoding = partial(query_encoding, html, "")
        html = "" if is_binary(html) else decode(html)
    return Page(html, resolve(url) if url else None, model, selectors, encoding)
