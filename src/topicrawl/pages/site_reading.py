"""Gives a stored page's text and Markdown as they are once its site has had its say."""

import re
from collections.abc import Collection, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from topicrawl.pages.outline import STATED, Outline
from topicrawl.pages.site_view import SiteView
from topicrawl.pages.template import Piece, outside_template, unpack_pieces

_SURE_ODDS = 3.0  # The logarithm of about twenty to one.
_NEARLY_ALL = 0.75  # Of a site's pages.
_GAP = re.compile(r"\A(?:[ >]*\n)+")


class Body(NamedTuple):
    """As a page was read by itself."""

    text: str
    markdown: str
    pieces: bytes
    outline: bytes = b""
    """Empty for a page that is no HTML, or that an earlier release has read."""


def as_site_reads(body: Body, template: Collection[int], view: SiteView | None = None) -> tuple[str, str]:
    """A page that would lose everything stays as it is."""
    if not template and not (view and view.tallies):
        return body.text, body.markdown
    pieces = unpack_pieces(body.pieces)
    outline = Outline.unpack(body.outline) if body.outline and view else None
    stays, added = outside_template(pieces, template), []
    if outline and view:
        kept, spare = view.choose(outline)
        _keep_standing_text(stays, pieces, outline, view)
        stays = [by_view and by_text for by_view, by_text in zip(kept, stays, strict=True)]
        added = [piece for piece, is_content in zip(outline.spare, spare, strict=True) if is_content]
    if not added and (all(stays) or not any(stays)):
        return body.text, body.markdown
    texts, markdowns = _split(body.text, pieces, "text"), _split(body.markdown, pieces, "markdown")
    return (
        _joined(texts, stays, [(piece.before, piece.text) for piece in added]),
        _joined(markdowns, stays, [(piece.before, piece.markdown) for piece in added]),
    )


def _keep_standing_text(stays: list[bool], pieces: list[Piece], outline: Outline, view: SiteView) -> None:
    """A manual may have the same section on every page, and the same remark on many. A site's plug is on all.

    Such text stays if the model is sure of it, or if it is marked up as other content is.
    """
    for does_stay, group in groupby(range(len(stays)), stays.copy().__getitem__):
        run = list(group)
        has_heading = any(pieces[number].is_heading for number in run)
        for number in () if does_stay else run:
            standing = outline.kept[number]
            is_like_content = standing.odds >= _SURE_ODDS or view.holds_own_text(outline.places[standing.place])
            may_stay = has_heading or view.repeated.get(standing.key, 1.0) < _NEARLY_ALL
            stays[number] = standing.odds == STATED or (may_stay and is_like_content)


def _split(whole: str, pieces: list[Piece], field: str) -> list[str]:
    """What comes before the pieces, and then each of them."""
    lengths: list[int] = [getattr(piece, field) for piece in pieces]
    ends = list(accumulate(lengths, initial=len(whole) - sum(lengths)))
    return [whole[start:end] for start, end in pairwise([0, *ends])]


def _joined(parts: list[str], stays: Sequence[bool], added: list[tuple[int, str]]) -> str:
    """A piece has before it the line breaks that set it apart from its neighbour, which may now be another."""
    placed = [(2 * number + 1, part, False) for number, part in enumerate(parts[1:]) if stays[number] and part]
    placed += [(2 * before, part, True) for before, part in added if part]
    placed.sort(key=lambda entry: entry[0])
    written, last, was_added = [parts[0]], -1, False
    for position, part, is_added in placed:
        is_neighbour = is_added == was_added and position - last == (0 if is_added else 2)
        if not (is_neighbour and part[0] in "\n "):
            part = "\n\n" + _GAP.sub("", part)
        written.append(part)
        last, was_added = position, is_added
    return "".join(written).lstrip("\n")
