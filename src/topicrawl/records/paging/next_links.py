"""Finds the link to a list's next page."""

import re

from selectolax.lexbor import LexborNode

from topicrawl.pages.blocks import tidy
from topicrawl.records.pages import Parsed

_NEXT = (
    "next|older|weiter|nächste|vorwärts|suivante?|siguiente|próxim[ao]|seguinte|successiv[ao]|avanti|volgende"
    "|następna|dalej|další|nästa|sonraki|berikutnya|selanjutnya|далее|следующая|вперед|अगला|अगले|आगे|पुढील|পরবর্তী"
    "|அடுத்து|次へ|次のページ|下一页|다음|التالي"
)
_PAGE = r"page|results?|posts|entries|\d+(?: \w+)?|seite|pagina|página|strona|страница|पृष्ठ|पेज|बढ़ें|जाएं"
_SAYS_NEXT = re.compile(rf"\W*(?:go to (?:the )?|page |pagina |página )?(?:{_NEXT})(?: (?:{_PAGE}))?(?:\W*|,.*)", re.I)
_SAYS_MORE = re.compile(r"\W*(?:(?:load|show|see) )?more(?: results)?\W*|और देखें", re.I)
_NAMED_NEXT = re.compile(r"(?<![a-z])next(?![a-z])|nextpage|pagenext", re.I)
_NOT_PAGING = re.compile(r"carousel|slide|swiper|slick|gallery|disabled|calendar", re.I)
_PAGED = re.compile(r"(?:page|offset|start|after|cursor|[?&]p)[=/_-]?\w", re.I)
_ARROWS = ((">", "›", "→", "❯", "▶"), ("»", ">>"))  # The second kind leads to the last page where both are there.


def next_url(page: Parsed) -> str | None:
    anchors = [
        (node, url)
        for node in page.document.css("a[href], link[rel][href]")
        if (href := (node.attributes["href"] or "").strip())[:1] not in ("", "#")
        and (url := page.resolve(href))
        and url != page.url
    ]
    numbered = _next_number(anchors)
    ranked = [(rank, url) for node, url in anchors if (rank := _rank(node, url) + (url == numbered) * 1.5)]
    return max(ranked, key=lambda option: option[0])[1] if ranked else None


def _rank(node: LexborNode, url: str) -> float:
    said = {name: tidy(value or "") for name, value in node.attributes.items()}
    if "next" in said.get("rel", "").lower().split():
        return 5
    names = f"{said.get('class')} {said.get('id')} {node.parent.attributes.get('class') if node.parent else ''}"
    if node.tag != "a" or _NOT_PAGING.search(names):
        return 0
    picture = node.css_first("img[alt]")
    text = tidy(node.text()) or (tidy(picture.attributes["alt"] or "") if picture else "")
    if any(_SAYS_NEXT.fullmatch(own[:80]) for own in (text, said.get("aria-label", ""), said.get("title", ""))):
        return 4
    if _NAMED_NEXT.search(names) and len(text) < 20:
        return 3
    if _SAYS_MORE.fullmatch(text[:40]) and _PAGED.search(url):
        return 1
    return 2 if text in _ARROWS[0] else 1 if text in _ARROWS[1] else 0


def _next_number(anchors: list[tuple[LexborNode, str]]) -> str | None:
    """In a row of page numbers, the one after the number that is no link or is marked as current."""
    for node, url in anchors:
        if (text := node.text().strip(" \n\t\r[]\xa0")).isdecimal() and len(text) < 6 and int(text) > 1:
            before = _before(node)
            shown = re.findall(r"\d{1,6}", before.text()) if before else []
            if before and shown and int(shown[-1]) == int(text) - 1 and len(tidy(before.text())) < 25:
                link = before.css_first("a[href]") if before.is_element_node else None
                is_current = re.search("current|active|selected", (before.html or "")[:300])
                if is_current or link is None or all(link.mem_id != other.mem_id for other, _ in anchors):
                    return url
    return None


def _before(node: LexborNode) -> LexborNode | None:
    """The nearest node with a letter or digit before a link, or before the list item or cell that it is alone in."""
    for own in node, node.parent:
        other = own.prev if own else None
        while other is not None and not any(map(str.isalnum, other.text() or "")):
            other = other.prev
        if other is not None:
            return other
    return None
