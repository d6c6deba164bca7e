"""The few reasons that decided a page's relevance, in plain words."""

from typing import TYPE_CHECKING

import numpy as np

from topicrawl.focus.evidence import Facts, Floats
from topicrawl.focus.subject import Subject

if TYPE_CHECKING:  # It needs SciPy, which takes long to import.
    from topicrawl.focus.site import Site

YOUR_WORD = "you said so"
_MAX_WORDS_NAMED = 6
_CLEAR_MARGIN = 0.05
_MIN_SITE, _MOST = 10, 0.8
_MOVED = 0.1  # In relevance: less than this is not worth telling.


def own_grounds(subject: Subject, facts: Facts, page: int) -> list[str]:
    """What the page itself shows."""
    is_titled = facts["in_title"][page] > 0
    is_used = facts["count"][page] + facts["in_compounds"][page] > 0
    titled, used, lacking = (
        ", ".join([term.word for term, has in zip(subject.terms, which, strict=True) if has][:_MAX_WORDS_NAMED])
        for which in (is_titled, is_used & ~is_titled, ~(is_used | is_titled))
    )
    grounds = [f"its title has {titled}"] if titled else []
    if used:
        grounds.append(f"it has the words {used}")
    if lacking:
        grounds.append(f"it lacks {lacking}" if grounds else "it has none of the topic's words")
    if abs(margin := facts["margin"][page]) > _CLEAR_MARGIN and subject.vector.any():
        nearer = "the topic than to any other subject" if margin > 0 else "another subject than to the topic"
        grounds.append(f"in meaning it is nearer to {nearer}")
    return grounds


class SiteGrounds:
    """What its site and the marks have added."""

    def __init__(self, site: "Site", alone: Floats, unmarked: Floats, relevance: Floats, threshold: float) -> None:
        """The three are each page's relevance: by itself, among the site's pages, and with the marks."""
        self._site, self._alone, self._unmarked, self._relevance = site, alone, unmarked, relevance
        self._is_on = relevance >= threshold
        self._share_on = float(self._is_on.mean())
        self._hubs = site.chapters()
        in_chapter = self._hubs >= 0
        self._members = np.bincount(self._hubs[in_chapter], minlength=site.size)
        self._members_on = np.bincount(self._hubs[in_chapter & self._is_on], minlength=site.size)

    def of(self, page: int) -> list[str]:
        grounds = []
        if abs(by_marks := self._relevance[page] - self._unmarked[page]) > _MOVED:
            grounds.append(f"it is like or near pages that you marked {'on' if by_marks > 0 else 'off'} topic")
        by_site = self._unmarked[page] - self._alone[page]
        if self._site.size >= _MIN_SITE and self._share_on >= _MOST and self._is_on[page]:
            grounds.append("most of what was read of its site is on topic")
        elif chapter := self._chapter(page):
            grounds.append(chapter)
        elif by_site > _MOVED:
            grounds.append("it is like or near the site's best pages on the topic")
        elif by_site < -_MOVED:
            grounds.append("it does not stand out from the rest of its site")
        return grounds

    def _chapter(self, page: int) -> str | None:
        """Only if it speaks for the page's verdict."""
        if (hub := self._hubs[page]) < 0:
            return None
        others, others_on = self._members[hub] - 1, self._members_on[hub] - self._is_on[page]
        if others < 2 or (2 * others_on > others) != self._is_on[page]:
            return None
        verb = "is" if others_on < 2 else "are"
        return f"{others_on or 'none'} of the {others} other pages of its chapter {verb} on topic"
