"""Tells a page that has text of its own, and to which its scripts would add."""

import re
from enum import IntEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # A search needs only the signs, and should not wait for the block model.
    from topicrawl.pages.page import Page

LOAD_MORE = (
    r"^\W*(?:(?:load|show|see|view) (?:\d+ )?(?:more|older)(?: (?:results|posts|items|articles|stories|products|news))?"
    r"|more (?:results|posts|items|articles|stories)|और (?:देखें|दिखाएं|दिखाएँ|लोड करें)|mehr (?:laden|anzeigen)"
    r"|(?:cargar|ver|mostrar) más|(?:charger|voir|afficher) plus|(?:carregar|ver) mais|(?:показать|загрузить) ещ[её]"
    r"|加载更多|もっと見る)\W*$"
)
"""The label of a button that makes a list longer. The browser uses this pattern too."""

_FEW_WORDS = 80
_LOAD_MORE = re.compile(LOAD_MORE, re.IGNORECASE)
_CONTROL = re.compile(
    r"""<(?:button\b|a\b[^<>]{0,300}?href=["'](?:#["']|javascript:))[^<>]{0,500}+>(.{1,300}?)</(?:a|button)>""", re.S
)
_TAG = re.compile(r"<[^<>]*>")
_SCRIPT = re.compile(r"<script\b[^<>]*+>(.*?)(?:</script|\Z)", re.S)
_NAMED_ENDLESS = re.compile(r"""(?:class|id)=["'][^"'<>]{0,200}?infinite[-_]?scroll|data-infinite""")
_ON_SCROLL = re.compile(r"""IntersectionObserver|onscroll|["']scroll["']""")
_ADDS = re.compile(r"insertAdjacentHTML|innerHTML\s*\+=|\.append(?:Child)?\(")
_MAX_LOADER_CHARACTERS = 5000  # A longer script is a library, which has all of those words somewhere.
_EMPTY_COMPONENT = re.compile(r"<([a-z]\w*-[\w-]+)[^<>]{0,500}+>\s*</\1>")


class ScriptSign(IntEnum):
    """The numbers are stored, beside those of `Emptiness`."""

    ROUTES = 10
    GROWING_LIST = 11
    SHADOW_ROOTS = 12

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


_MEANINGS = {
    ScriptSign.ROUTES: "#/route addresses",
    ScriptSign.GROWING_LIST: 'a list that grows by scrolling or "load more"',
    ScriptSign.SHADOW_ROOTS: "text in shadow roots",
}


def script_sign_of(page: "Page", html: str, word_count: int) -> ScriptSign | None:
    if "<script" not in html:
        return None
    has_little = word_count <= _FEW_WORDS
    if page.routes or (has_little and ("hashchange" in html or "$docsify" in html)):
        return ScriptSign.ROUTES
    if _has_load_more(html) or _loads_on_scroll(html):
        return ScriptSign.GROWING_LIST
    if has_little and ("attachShadow" in html or _EMPTY_COMPONENT.search(html)):
        return ScriptSign.SHADOW_ROOTS
    return None


def _has_load_more(html: str) -> bool:
    return any(_LOAD_MORE.match(" ".join(_TAG.sub("", label).split())) for label in _CONTROL.findall(html))


def _loads_on_scroll(html: str) -> bool:
    if "infinite" in html and _NAMED_ENDLESS.search(html):
        return True
    scripts = (script for script in _SCRIPT.findall(html) if len(script) < _MAX_LOADER_CHARACTERS)
    return any(_ON_SCROLL.search(script) and _ADDS.search(script) for script in scripts)
