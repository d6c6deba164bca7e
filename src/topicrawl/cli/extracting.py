"""The command that reads a single page."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import topicrawl
from topicrawl.cli import fetch_options
from topicrawl.cli.options import Content, Drop
from topicrawl.cli.streams import file_in, file_or_stream, output_path, read_page
from topicrawl.cli.terminal import say, show_text
from topicrawl.inputs.arguments import looks_like_url

if TYPE_CHECKING:
    from topicrawl import Page

_Format = Literal["markdown", "text", "json", "html"]
_FORMAT_OF_SUFFIX: dict[str, _Format] = {".txt": "text", ".json": "json", ".html": "html", ".htm": "html"}


def extract(
    source: Annotated[
        str, Argument(metavar="FILE_OR_URL", help="An HTML, PDF or office file, a URL, or - for standard input.")
    ],
    format: Annotated[
        _Format | None,
        Option(help="html shows all blocks, coloured by label.  [default: by the suffix of --to, else markdown]"),
    ] = None,
    to: Annotated[Path | None, Option(metavar="FILE", parser=output_path, help="[default: standard output]")] = None,
    url: Annotated[str | None, Option("--url", metavar="URL", help="Where a file came from, for its links.")] = None,
    model: Annotated[str | None, Option(metavar="FILE", help="A block model to use.  [default: built-in]")] = None,
    content: Content = None,
    drop: Drop = None,
    user_agent: fetch_options.UserAgent = None,
    timeout: fetch_options.Timeout = None,
    render: fetch_options.Render = None,
    proxy: fetch_options.Proxy = None,
    headers: fetch_options.Headers = None,
    auth: fetch_options.Auth = None,
    cookies: fetch_options.Cookies = None,
    ca_file: fetch_options.CaFile = None,
) -> None:
    """Read one page: its text, metadata and blocks."""
    connecting = fetch_options.for_single_pages(locals())
    from topicrawl.corpus.writers import write_text
    from topicrawl.pages.classifier.model import model_file, model_in
    from topicrawl.pages.selectors import Selectors
    from topicrawl.urls.parsing import parse_typed

    suffix = next((suffix for suffix, name in _FORMAT_OF_SUFFIX.items() if name == format), ".md")
    to = to and file_or_stream(file_in(to, f"page{suffix}"))
    chosen = None if model is None else model_in(model_file(model))
    if looks_like_url(source):
        from topicrawl.engine.single_pages import fetch_pages

        (page,) = fetch_pages([source], connecting, chosen, Selectors.checked(content, drop))
    else:
        if source != "-" and to and os.path.realpath(to) == os.path.realpath(source):
            raise topicrawl.InputError(f"{to} is the page itself. Give another place as --to.")
        found, url = read_page(source), url and parse_typed(url)
        if isinstance(found, bytes):
            page = topicrawl.extract(found, url, model=chosen, content=content, drop=drop)
        else:
            page = topicrawl.Page(found, url)
    output = _render(page, format or _FORMAT_OF_SUFFIX.get(to.suffix.lower() if to else "", "markdown"))
    if page.lacks_content():
        say("--content matches no text in this page, so the model found its content. Check the selector.")
    if page.note:
        say(f"Note: {page.note}.")
    if not page.text:
        say("The page has no text. It may be built by JavaScript, which takes the render extra and a URL.")
    elif page.unreadable:
        say(f"The page is unreadable: {page.unreadable}.")
    if to is None:
        show_text(output)
        return
    write_text(to, f"{output}\n")


def _render(page: "Page", format: _Format) -> str:
    from topicrawl.corpus.serialise import extracted_row
    from topicrawl.corpus.writers import to_json
    from topicrawl.pages.colouring import coloured

    if format == "html":
        return coloured(page.title, page.blocks)
    if format != "json":
        return page.text if format == "text" else page.markdown
    return to_json(extracted_row(page))
