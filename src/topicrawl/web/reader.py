"""Renders a page's Markdown for the reader. None of a page's HTML passes, nor any odd link, nor a picture unasked."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from html import unescape
from itertools import pairwise
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

from topicrawl.search.hits import Hit, SectionHit
from topicrawl.search.snippets import highlights_in, terms_in
from topicrawl.urls.parsing import split_anchor
from topicrawl.web.marking import highlighted
from topicrawl.web.maths import drawn

# The only HTML that the Markdown is written with, apart from anchors. Whatever else looks like HTML is shown as text.
_OWN_TAGS = frozenset(["<br>", *(f"<{end}{tag}>" for end in ("", "/") for tag in ("sup", "sub", "del", "pre"))])
_ANCHOR = re.compile(r'<a id="([^"]*)">|</a>')
_ALERT = re.compile(r"\[!([A-Z]+)\]")
_NOTE_MARK = re.compile(r"\[(\w{1,12})\]")
_BLOCKS_OF_TEXT = ("paragraph_open", "heading_open", "list_item_open", "td_open", "th_open")
OF_A_PAGE = "at-"
"""Before a page's own anchors, so that none is taken for an element of the app."""
_FOUND = "found"
_OPENING = 40  # Characters of a snippet, by which its block is found again.


@dataclass(frozen=True, slots=True)
class Sought:
    """What a search has found in the page."""

    terms: set[str]
    anchor: str
    opening: str


@dataclass(frozen=True, slots=True)
class OutlineLink:
    text: str
    place: str
    depth: int


def way_to(section: Hit | SectionHit) -> tuple[dict[str, str], str]:
    """What the reader's address needs to open at a snippet: its parameters, and its fragment."""
    anchor, _, directive = split_anchor(section.section_url)[1].partition(":~:")
    marked = " ".join(dict.fromkeys(section.snippet[start:end] for start, end in section.highlights))[:200]
    if directive or section.snippet.startswith("… "):
        return {"words": marked, "after": anchor, "at": section.snippet.removeprefix("… ")[:_OPENING]}, f"#{_FOUND}"
    return {"words": marked}, anchor and f"#{OF_A_PAGE}{anchor}"


class Reader:
    def __init__(self, markdown: str, language: str | None) -> None:
        """Without its opening title, which the screen shows."""
        self._language = language
        self._tokens = _MARKDOWN.parse(markdown.partition("\n")[2] if markdown.startswith("# ") else markdown)
        self.links = {str(token.attrs["href"]) for token in self._inline() if token.type == "link_open"}
        self.pictures = sum(token.type == "image" for token in self._inline())
        self.outline = self._number_headings()

    def place_notes(self, url: str) -> set[str]:
        """Returns the page's anchors. A footnote has lost its own, and is found by the mark that it starts with."""
        anchors = {anchor for token in self._tokens for anchor in _anchors_in(token)}
        notes: dict[str, Token] = {}  # The last for each mark, as notes stand at the end.
        for place, token in enumerate(self._tokens):
            if token.type == "list_item_open" and token.info and self._tokens[place + 1].type == "paragraph_open":
                notes[token.info] = self._tokens[place + 2]
            elif token.type == "inline" and (mark := _NOTE_MARK.match(_text_of(token))):
                notes[mark[1]] = token
        for opening, text in pairwise(token for token in list(self._inline()) if token.type != "html_inline"):
            address, anchor = split_anchor(str(opening.attrs.get("href", "")))
            note = notes.get(text.content.strip("[] ")) if address == url else None
            if note and anchor and unquote(anchor) not in anchors:
                anchors.add(unquote(anchor))
                tag = f'<a id="{escape(unquote(anchor))}">'
                note.children = [Token("html_inline", "", 0, content=tag), *(note.children or ())]
        return anchors

    def html(
        self, sought: Sought, inner_link: Callable[[str], str | None], name_of: Callable[[str], str], *, pictures: bool
    ) -> Markup:
        """`inner_link` gives the app's address for a link, if it has one, and `name_of` the name of a kind of note."""
        self._name_notes(name_of)
        self._note_found(sought)
        env = {"terms": sought.terms, "language": self._language, "pictures": pictures, "inner_link": inner_link}
        return Markup(_MARKDOWN.renderer.render(self._tokens, _MARKDOWN.options, env))

    def _inline(self) -> Iterator[Token]:
        return (child for token in self._tokens for child in token.children or ())

    def _number_headings(self) -> list[OutlineLink]:
        """Their levels follow each other with no gap, as screen readers need."""
        found: list[OutlineLink] = []
        above: list[str] = []
        for place, token in enumerate(self._tokens):
            if token.type == "heading_open":
                above = [*(tag for tag in above if tag < token.tag), token.tag]
                token.tag = self._tokens[place + 2].tag = f"h{min(6, 1 + len(above))}"
                token.meta["id"] = f"part-{len(found) + 1}"
                found.append(OutlineLink(_text_of(self._tokens[place + 1]), token.meta["id"], len(above)))
        return found

    def _name_notes(self, name_of: Callable[[str], str]) -> None:
        for place, token in enumerate(self._tokens[:-2]):
            first = (self._tokens[place + 2].children or [])[:1]
            if token.type == "blockquote_open" and first and (alert := _ALERT.fullmatch(first[0].content)):
                token.attrs = {"class": f"note {alert[1].lower()}"}
                first[0].type, first[0].content = "note_name", name_of(alert[1].capitalize())

    def _note_found(self, sought: Sought) -> None:
        blocks = [token for token in self._tokens if token.type in ("inline", "fence")] if sought.opening else []
        anchors = [place for place, block in enumerate(blocks) if sought.anchor and sought.anchor in _anchors_in(block)]
        blocks, opening = blocks[anchors[0] :] if anchors else blocks, _squeezed(sought.opening)
        # The snippet may run on into the next block, as it does from a term into its definition.
        texts = [_squeezed(_text_of(block)) for block in blocks]
        for place, block in enumerate(blocks):
            at = "".join(texts[place : place + 8]).find(opening[: _OPENING // 2])
            if 0 <= at < len(texts[place]):
                block.meta["is_found"] = True
                return
        for block in blocks[:1]:
            block.meta["is_found"] = True


def _text_of(block: Token) -> str:
    parts = block.children if block.type == "inline" else [block]
    return "".join(part.content for part in parts or () if part.type in ("text", "code_inline", "fence", "math_inline"))


def _anchors_in(block: Token) -> Collection[str]:
    return [unescape(anchor) for anchor in _ANCHOR.findall(block.content)] if "<a id" in block.content else ()


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _marked(text: str, env: EnvType) -> Markup:
    terms, language = env["terms"], env["language"]
    may_match = terms and (not text.isascii() or not terms.isdisjoint(terms_in(text, language)))
    return highlighted(text, highlights_in(text, terms, language)) if may_match else escape(text)


class _Renderer(RendererHTML):
    def render(self, tokens: Sequence[Token], options: OptionsDict, env: EnvType) -> str:
        for token in tokens:
            if token.type == "inline" and token.meta.get("is_found"):
                token.children = [Token("found", "", 0), *(token.children or ())]
        return super().render(tokens, options, env)

    def found(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return f'<span id="{_FOUND}"></span>'

    def note_name(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return str(Markup('<strong class="name">{}</strong>').format(tokens[idx].content))

    def text(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return str(_marked(tokens[idx].content, env))

    def code_inline(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return f"<code>{_marked(tokens[idx].content, env)}</code>"

    def fence(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        place = f' id="{_FOUND}"' if tokens[idx].meta.get("is_found") else ""
        return f'<pre tabindex="0" dir="ltr"{place}><code>{_marked(tokens[idx].content, env)}</code></pre>'

    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        text = self.renderInlineAsText(tokens[idx].children, options, env)
        if not env["pictures"]:
            return str(Markup('<span class="picture">{}</span>').format(text or "…"))
        tag = Markup('<img src="{}" alt="{}" loading="lazy" referrerpolicy="no-referrer">')
        return str(tag.format(tokens[idx].attrs["src"], text))

    def html_inline(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        html = tokens[idx].content
        if anchor := _ANCHOR.fullmatch(html):
            return str(Markup('<span id="{}"></span>').format(OF_A_PAGE + unescape(anchor[1]))) if anchor[1] else ""
        return html if html in _OWN_TAGS else str(escape(html))

    def renderToken(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        if token.type == "link_open":
            inner = env["inner_link"](href := token.attrs["href"])
            token.attrs = {"href": inner} if inner else {"href": href, "rel": "noreferrer nofollow", "class": "out"}
        elif token.type == "table_open":
            token.attrs = {"tabindex": 0}
        elif token.type in _BLOCKS_OF_TEXT:
            token.attrs = {"dir": "auto", **({"id": token.meta["id"]} if "id" in token.meta else {})}
        return super().renderToken(tokens, idx, options, env)


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://"))


def _maths(_: RendererHTML, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
    return str(drawn(tokens[idx].content.strip(), is_block=tokens[idx].type != "math_inline"))


_MARKDOWN = _Markdown("commonmark", renderer_cls=_Renderer).enable(["table", "strikethrough"]).disable("html_block")
_MARKDOWN.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
for _kind in "math_inline", "math_inline_double", "math_block":
    _MARKDOWN.add_render_rule(_kind, _maths)
