"""The only ways in which crawled text becomes markup. Neither passes on HTML, images, or links that are not http(s)."""

from collections.abc import Iterable, Sequence

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup

_BLOCKS_OF_TEXT = ("paragraph_open", "heading_open", "list_item_open", "td_open", "th_open")


class _Renderer(RendererHTML):
    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return str(Markup("<em>{}</em>").format(self.renderInlineAsText(tokens[idx].children, options, env)))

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


_MARKDOWN = _Markdown("commonmark", {"html": False}, renderer_cls=_Renderer).enable(["table", "strikethrough"])


def rendered(markdown: str) -> Markup:
    """Without its opening title, which the screen shows."""
    return Markup(_MARKDOWN.render(markdown.partition("\n")[2] if markdown.startswith("# ") else markdown))


def highlighted(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    parts, at = [], 0
    for start, end in spans:
        parts.append(Markup("{}<mark>{}</mark>").format(text[at:start], text[start:end]))
        at = end
    return Markup().join([*parts, text[at:]])
