"""How much a list is like a page's results, and how much like its menus or its prose."""

import re
from collections import Counter
from itertools import pairwise
from statistics import fmean, median

from topicrawl.pages.facts.kinds import DATE, MONEY, kind_of
from topicrawl.records.segmentation.cutting import Pattern, Span
from topicrawl.records.segmentation.pieces import Pieces
from topicrawl.records.segmentation.tree import IMAGE, TEXT, Node

_FURNITURE_TAGS = frozenset(["nav", "footer", "aside", "menu", "thead"])
_FURNITURE = re.compile(
    r"(?<![a-z])(?:nav(?:bar|igation)?|(?:sub|mega|main|top)?menu|footer|sidebar|breadcrumbs?|pagination|pager"
    r"|facets?|filters?|dropdown|related|recommend\w*|carousel|sponsored|cookie\w*|toc)(?![a-z])"
)
_FIGURE = re.compile(r"\d[.,:/-]?\d")
# All of these were set by hand. Moving any one by a third changes the yardstick's figure by .01 at most.
# A record counts by a root of its text, so that a grid's cards are worth more than its rows.
_ROOT, _MAX_CHARACTERS = 0.7, 500
# What is left of the score if all records are so, or for the last three, what it grows to.
_UNLINKED, _LINK_LATE, _BARE_LINK, _MENU, _PROSE, _OUT_OF_PHASE, _DOUBLED = 0.4, 0.85, 0.6, 0.3, 0.4, 0.5, 0.4
_WITH_FIGURES, _WITH_PICTURES, _WITH_QUERY = 1.5, 1.4, 2.0
_AS_FURNITURE = 0.25
_MIN_CONTENT_SCORE, _MIN_CONTENT_SHARE = 30, 0.2


def score_of(pattern: Pattern, spans: list[Span], pieces: Pieces, terms: frozenset[str]) -> float:
    if len(spans) < 2:
        return 0
    records = [texts_of(span, pieces) for span in spans]
    holders = Counter(text for texts in records for text in {leaf.text for leaf in texts})
    most = max(1, len(spans) // 2)
    links = [next((leaf for leaf in texts if leaf.link and holders[leaf.text] <= most), None) for texts in records]
    cells = _filled_cells(spans[len(spans) // 2], pieces)
    parts, linked = max(_parts(pattern), cells), max(fmean(map(bool, links)), min(1, cells / 5))
    if not parts or (parts < 2 and linked < 0.5 and pattern.characters > 150):
        return 0
    sizes = [sum(len(leaf.text) / holders[leaf.text] for leaf in texts) for texts in records]
    likenesses = map(pattern.likeness, spans)
    score = sum(min(size, _MAX_CHARACTERS) ** _ROOT * own**2 for size, own in zip(sizes, likenesses, strict=True))
    usual = median(map(len, records))
    evenness = fmean(min(len(texts), usual) / max(len(texts), usual) for texts in records)
    score *= (1 - 1.3 * 0.45**parts) * (1 - 1 / len(spans)) * (evenness * _density(spans, pieces)) ** 0.5
    leaves = pieces.tree.leaves
    pictures = {
        leaf.attributes.get("src") for own in spans for leaf in leaves[own.first : own.end] if leaf.tag == IMAGE
    }
    for factor, share in (
        (_UNLINKED, 1 - linked**2),
        (_LINK_LATE, fmean(bool(link and link.first >= s.pieces[0].end) for link, s in zip(links, spans, strict=True))),
        (_BARE_LINK, fmean(map(_is_bare_link, records))),
        (_MENU, fmean(map(_is_menu, records))),
        (_PROSE, fmean(map(_is_prose, records))),
        (_OUT_OF_PHASE, fmean(map(_has_wider_gap_inside, spans[1:]))),
        (_DOUBLED, fmean(map(_holds_its_like, spans))),
        (_WITH_FIGURES, fmean(any(map(_is_figure, texts)) for texts in records)),
        (_WITH_PICTURES, min(1, len(pictures) / len(spans))),
        (_WITH_QUERY, _share_with(terms, records)),
        (_AS_FURNITURE, _is_furniture(spans[0], pieces)),
    ):
        score *= 1 + (factor - 1) * share
    return float(score)


def is_content(pattern: Pattern, spans: list[Span], score: float, pieces: Pieces, terms: frozenset[str]) -> bool:
    """Whether a list is what the page is for. A menu, or a row of paragraphs, is not."""
    records = [texts_of(span, pieces) for span in spans]
    share = sum(span.characters for span in spans) / pieces.characters(0, len(pieces.tree.leaves))
    if _share_with(terms, records) > 0.5 and not fmean(map(_is_prose, records)) > 0.5:
        return True
    if fmean(map(_is_prose, records)) > 0.5:
        return _parts(pattern) > 2 and len(spans) > 2 and fmean(any(leaf.link for leaf in own) for own in records) > 0.8
    if _is_furniture(spans[0], pieces):
        return score >= 3 * _MIN_CONTENT_SCORE and not fmean(map(_is_menu, records)) > 0.3 and _parts(pattern) > 2
    if fmean(_is_bare_link(texts) or _is_menu(texts) for texts in records) > 0.7 and _parts(pattern) < 3:
        return share >= _MIN_CONTENT_SHARE and (len(spans) >= 10 or pattern.characters >= 18)
    return share >= _MIN_CONTENT_SHARE or score >= _MIN_CONTENT_SCORE


def texts_of(span: Span, pieces: Pieces) -> list[Node]:
    return [leaf for leaf in pieces.tree.leaves[span.first : span.end] if leaf.tag == TEXT]


def _parts(pattern: Pattern) -> int:
    """The number of looks that most records have."""
    return sum(
        share >= 0.7 and "|" in trait and not trait.endswith(" opens") for trait, share in pattern.shares.items()
    )


def _share_with(terms: frozenset[str], records: list[list[Node]]) -> float:
    texts = (" ".join(leaf.text for leaf in own).lower() for own in records)
    return fmean(any(term in text for term in terms) for text in texts) if terms else 0


def _is_figure(leaf: Node) -> bool:
    return len(leaf.text) < 40 and bool(_FIGURE.search(leaf.text))


def _is_bare_link(texts: list[Node]) -> bool:
    has_value = any(kind_of(leaf.text) in (MONEY, DATE) for leaf in texts[1:3])
    return len(texts) < 4 and all(leaf.link or len(leaf.text) < 3 for leaf in texts) and not has_value


def _is_prose(texts: list[Node]) -> bool:
    """Whether a record is only sentences, with no line that is a link or a figure."""
    lines: dict[int, list[Node]] = {}
    for leaf in texts:
        lines.setdefault(leaf.line, []).append(leaf)
    longest = 0
    for line in lines.values():
        longest = max(longest, size := sum(len(leaf.text) for leaf in line))
        opening = line[:2] if len(line[0].text) < 8 else line[:1]
        if any(leaf.link for leaf in (line if size < 150 else opening)):
            return False
        if size < 80 and any(_FIGURE.search(leaf.text) for leaf in line):
            return False
    return longest > 120


def _is_menu(texts: list[Node]) -> bool:
    """Whether most of a record is links of one kind, each to another place."""
    if len(texts) < 4:
        return False
    kinds: dict[str, list[Node]] = {}
    for leaf in texts:
        if leaf.link:
            kinds.setdefault(leaf.link.path, []).append(leaf)
    links = max(kinds.values(), key=len, default=[])
    targets = {leaf.link.attributes["href"] for leaf in links if leaf.link}
    return len(targets) >= 4 and sum(len(leaf.text) for leaf in links) > 0.7 * sum(len(leaf.text) for leaf in texts)


def _filled_cells(span: Span, pieces: Pieces) -> int:
    row = span.pieces[0].node
    return sum(pieces.characters(cell.first, cell.end) > 0 for cell in row.children) if row and row.tag == "tr" else 0


def _has_wider_gap_inside(span: Span) -> bool:
    return any(piece.gap > max(span.pieces[0].gap, 1) for piece in span.pieces[1:])


def _holds_its_like(span: Span) -> bool:
    head = span.pieces[0].traits
    return len(head) > 5 and any(len(head & p.traits) > 0.65 * len(head | p.traits) for p in span.pieces[1:])


def _density(spans: list[Span], pieces: Pieces) -> float:
    inside = sum(span.characters for span in spans)
    return inside / (inside + sum(max(0, pieces.characters(a.end, b.first)) for a, b in pairwise(spans)))


def _is_furniture(span: Span, pieces: Pieces) -> bool:
    whole = pieces.characters(0, len(pieces.tree.leaves))
    for node in (span.pieces[0].node or span.parent).lineage():
        if node.tag in _FURNITURE_TAGS:
            return True
        names = f"{node.attributes.get('class')} {node.attributes.get('id')} {node.attributes.get('role')}".lower()
        if _FURNITURE.search(names) and pieces.characters(node.first, node.end) < 0.6 * whole:
            return True
    return False
