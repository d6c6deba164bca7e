"""The readers of each media type. Each makes a body into what a `Page` is built from."""

import re
from collections.abc import Mapping
from dataclasses import replace
from html import unescape
from typing import Protocol

from topicrawl.net.messages import Response
from topicrawl.pages import media_types
from topicrawl.pages.blocks import tidy
from topicrawl.pages.decoding import decode
from topicrawl.pages.formats import HTML, PDF, TEXT
from topicrawl.pages.plain import Plain, plain_text
from topicrawl.pipeline.parsed import ReadFailure
from topicrawl.plugins.calls import Plugin, wrong_result
from topicrawl.store.reasons import Reason

_TITLES = [re.compile(rf"<{tag}\b[^<>]*>(.{{0,1000}}?)</{tag}>", re.I | re.S) for tag in ("title", "h1")]
_TAG = re.compile(r"<[^<>]*>")


class DocumentReader(Protocol):
    def __call__(self, response: Response, body: bytes) -> str | Plain:
        """HTML with a site's furniture around it, or a document that is all body. Raises UnreadableError."""


def _read_html(response: Response, body: bytes) -> str:
    return decode(body, response.header("content-type")) if response.rendered is None else response.rendered


def _read_text(response: Response, body: bytes) -> Plain:
    return plain_text(decode(body, response.header("content-type"), may_declare=False))


def _read_pdf(response: Response, body: bytes) -> Plain:
    from topicrawl.pages.pdf import plain_pdf

    return plain_pdf(body)


def _read_converted(response: Response, body: bytes) -> Plain:
    """What a user's reader has made is all body. It is archived, so it can be read again without that reader."""
    html = response.rendered or ""
    title = next((match[1] for pattern in _TITLES if (match := pattern.search(html))), "")
    title = tidy(unescape(_TAG.sub("", title)))
    # The title heads the Markdown by itself, and is no part of the text.
    body_html = _TITLES[1].sub(lambda h1: "" if tidy(unescape(_TAG.sub("", h1[1]))) == title else h1[0], html, count=1)
    return Plain(body_html, response.read_as, title)


_BUILT_IN: dict[str | None, DocumentReader] = {TEXT: _read_text, PDF: _read_pdf}


def reader_for(response: Response, body: bytes) -> DocumentReader:
    if response.rendered is not None:
        return _read_html if response.read_as in ("", HTML) else _read_converted
    return _BUILT_IN.get(media_types.kind_of(response.media_type, body), _read_html)


def html_of(response: Response) -> str:
    """Of a response that has been read as HTML before."""
    return _read_html(response, response.content(media_types.MAX_PAGE_BYTES))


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
