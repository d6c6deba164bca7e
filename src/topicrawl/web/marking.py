"""The only ways in which crawled text becomes markup. Neither passes on a page's HTML, images, or odd links."""

import re
from collections.abc import Iterable, Sequence
from html import unescape

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup, escape

# The only HTML that the Markdown is written with, apart from anchors. Whatever else looks like HTML is shown as text.
_OWN_TAGS = frozenset(["<br>", *(f"<{end}{tag}>" for end in ("", "/") for tag in ("sup", "sub", "del", "pre"))])
_ANCHOR = re.compile(r'<a id="([^"]*)">|</a>')
_OF_A_PAGE = "at-"  # Before a page's own anchors, so that none is taken for an element of the app.
_BLOCKS_OF_TEXT = ("paragraph_open", "heading_open", "list_item_open", "td_open", "th_open")


class _Renderer(RendererHTML):
    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return str(Markup("<em>{}</em>").format(self.renderInlineAsText(tokens[idx].children, options, env)))

    def html_inline(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        html = tokens[idx].content
        if anchor := _ANCHOR.fullmatch(html):
            return str(Markup('<span id="{}"></span>').format(_OF_A_PAGE + unescape(anchor[1]))) if anchor[1] else ""
        return html if html in _OWN_TAGS else str(escape(html))

    def renderToken(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        if token.type == "link_open":
            token.attrs = {"href": token.attrs["href"], "rel": "noreferrer nofollow"}
        elif token.type in _BLOCKS_OF_TEXT:
            token.attrs = {"dir": "auto"}
        token.tag = "h2" if token.tag == "h1" else token.tag
        return super().renderToken(tokens, idx, options, env)


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://"))


_MARKDOWN = _Markdown("commonmark", renderer_cls=_Renderer).enable(["table", "strikethrough"]).disable("html_block")


def rendered(markdown: str) -> Markup:
    """Without its opening title, which the screen shows."""
    return Markup(_MARKDOWN.render(markdown.partition("\n")[2] if markdown.startswith("# ") else markdown))


def place_in_reader(section_url: str) -> str:
    """The fragment that opens the rendered page at that section."""
    fragment = section_url.partition("#")[2]
    return fragment and f"#{'' if fragment.startswith(':~:') else _OF_A_PAGE}{fragment}"


def highlighted(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    parts, at = [], 0
    for start, end in spans:
        parts.append(Markup("{}<mark>{}</mark>").format(text[at:start], text[start:end]))
        at = end
    return Markup().join([*parts, text[at:]])
