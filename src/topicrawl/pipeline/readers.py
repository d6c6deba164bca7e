"""The readers of each media type. Each makes a body into what a `Page` is built from."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Protocol

from topicrawl.inputs.documents import plain_document
from topicrawl.net.messages import Response
from topicrawl.pages import media_types
from topicrawl.pages.decoding import decode
from topicrawl.pages.formats import HTML, OFFICE, PDF, TEXT
from topicrawl.pages.plain import Plain, plain_html, plain_markdown, plain_text
from topicrawl.pipeline.parsed import ReadFailure
from topicrawl.plugins.calls import Plugin, wrong_result
from topicrawl.store.reasons import Reason
from topicrawl.urls.parsing import path_of

_MAX_MARKDOWN_CHARACTERS = 3_000_000  # A longer file is read as plain text, which is far quicker.


class DocumentReader(Protocol):
    def __call__(self, response: Response, body: bytes) -> str | Plain:
        """HTML with a site's furniture around it, or a document that is all body. Raises UnreadableError."""


def _read_html(response: Response, body: bytes) -> str:
    return decode(body, response.content_type) if response.rendered is None else response.rendered


def _read_text(response: Response, body: bytes) -> Plain:
    text = decode(body, response.content_type, may_declare=False)
    is_markdown = "markdown" in response.media_type or path_of(response.url).lower().endswith((".md", "/llms-full.txt"))
    return plain_markdown(text) if is_markdown and len(text) < _MAX_MARKDOWN_CHARACTERS else plain_text(text)


def _read_file(response: Response, body: bytes) -> Plain:
    return plain_document(body)


def _read_converted(response: Response, body: bytes) -> Plain:
    """What a user's reader has made is archived, so it can be read again without that reader."""
    return plain_html(response.rendered or "", response.read_as)


_BUILT_IN: dict[str | None, DocumentReader] = {TEXT: _read_text, PDF: _read_file, OFFICE: _read_file}


def reader_for(response: Response, body: bytes) -> DocumentReader:
    if response.rendered is not None:
        return _read_html if response.read_as in ("", HTML) else _read_converted
    return _BUILT_IN.get(media_types.kind_of(response.media_type, body), _read_html)


def html_of(response: Response) -> str:
    """Of a response that has been read as HTML before."""
    return _read_html(response, response.content(media_types.MAX_PAGE_BYTES))


def source_of(response: Response) -> str | Plain:
    """Of a response that has been read before. Raises UnreadableError."""
    body = response.content(media_types.MAX_FILE_BYTES)
    return reader_for(response, body)(response, body)


async def convert(response: Response, media_type: str, readers: Mapping[str, Plugin]) -> Response | ReadFailure:
    """With the user's reader. It runs beside the coordinator, so that it may be any closure."""
    try:
        body = response.content(media_types.MAX_FILE_BYTES + 1)
    except ValueError as error:
        return ReadFailure(Reason.ERROR, str(error))
    if len(body) > media_types.MAX_FILE_BYTES:
        return ReadFailure(Reason.TOO_LARGE, media_types.too_large(PDF))
    html = await readers[media_type].call(body, response.url)
    if html is None:
        return ReadFailure(Reason.UNSUPPORTED, f"your reader of {media_type} could not read it")
    if not isinstance(html, str):
        raise wrong_result("reader", "HTML as a str, or None", html)
    return replace(response, rendered=html.encode(errors="replace").decode(), read_as=media_type)
