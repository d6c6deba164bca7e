"""Scores links before they are fetched, and learns from how they turn out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from operator import mul
from typing import Protocol

from topicrawl.focus.evidence import Evidence, Parent, Yield
from topicrawl.focus.genre import UrlGenre
from topicrawl.focus.languages import Languages
from topicrawl.focus.link_model import PRIOR_RELEVANCE, first_weights, fit_weights, signals_of
from topicrawl.focus.modes import Focus
from topicrawl.focus.names import Names
from topicrawl.focus.topic import Topic

REMEMBERED = 2000
"""The link model is fitted to so many of the latest pages. A crawl that goes on learns them again from its tables."""
_FEWEST_LESSONS = 8
# A section is trusted to be all on topic until it shows otherwise, which makes the crawl try each at least once.
_HOPED_PAGES = 1.0
_MOST_CREDIT, _FINDS_FOR_HALF = 0.8, 4  # An index page's worth, from the kept pages that were first found on it.
_HUB_IN_SOFT_FOCUS = 0.1
_NOT_A_PAGE = -1000.0
_FILE_SUFFIX = re.compile(
    r"\.(?:png|jpe?g|gif|webp|svg|ico|mp[34]|webm|avi|mov|ogg|wav|zip|gz|tgz|bz2|xz|7z|rar|exe|dmg|iso|deb|rpm|apk|css|js"
    r"|woff2?|epub|docx?|xlsx?|pptx?)(?:\?|$)",
    re.IGNORECASE,
)


class Link(Protocol):
    id: int
    url: str
    depth: int
    parent: int | None
    evidence: Evidence


class Sighting(Protocol):
    """A link on one page."""

    @property
    def anchor(self) -> str: ...
    @property
    def context(self) -> str: ...
    @property
    def label(self) -> str | None: ...
    @property
    def language(self) -> str | None: ...


@dataclass(slots=True)
class _Lesson:
    url: str
    signals: list[float] | None
    """None for a page that the user gave."""
    relevance: float
    finds: int = 0

    @property
    def worth(self) -> float:
        return max(self.relevance, _MOST_CREDIT * self.finds / (self.finds + _FINDS_FOR_HALF))


class LinkScorer:
    """Higher is fetched sooner."""

    def __init__(self, topic: Topic, languages: Languages, focus: Focus, *, may_be_romanised: bool) -> None:
        self._topic, self._languages, self._focus = topic, languages, focus
        self._names, self._genre = Names(topic, may_be_romanised=may_be_romanised), UrlGenre()
        self._lessons: dict[int, _Lesson] = {}
        self._new: list[tuple[str, str, float]] = []
        self.weights = first_weights()
        self.hubs: dict[int, float] = {}
        """From the distiller, by URL id."""
        self.pages_learnt = 0

    @property
    def is_focused(self) -> bool:
        return self.is_learning or (self._focus != "none" and bool(self._topic.subjects))

    @property
    def is_learning(self) -> bool:
        return self._focus == "learned" and bool(self._topic.subjects or self._languages.wanted)

    def learn(self, link: Link, relevance: float) -> None:
        """Take in a page. It has no effect until `refresh`, so that scores stay comparable in between."""
        self.pages_learnt += 1
        if not self.is_learning:
            return
        signals = signals_of(link.evidence) if link.depth else None
        self._lessons[link.id] = _Lesson(link.url, signals, relevance)
        self._new.append((link.evidence.anchor, link.url, relevance))
        if relevance >= 0.5 and (parent := self._lessons.get(link.parent or 0)):
            parent.finds += 1
            if parent.finds == _FINDS_FOR_HALF and parent.relevance < 0.5:  # URLs like it may be indexes too.
                self._new += [("", parent.url, 0.5)] * 2

    def refresh(self) -> None:
        if not self._new:
            return
        anchors, urls, worths = zip(*self._new, strict=True)
        self._names.learn(list(zip(anchors, urls, strict=True)), worths)
        self._genre.learn(urls, [worth >= 0.5 for worth in worths])
        self._new.clear()
        self._lessons = dict(islice(self._lessons.items(), max(0, len(self._lessons) - REMEMBERED), None))
        lessons = [lesson for lesson in self._lessons.values() if lesson.signals]
        if len(lessons) >= _FEWEST_LESSONS:
            self.weights = fit_weights([own.signals or [] for own in lessons], [own.worth for own in lessons])

    def topic_changed(self) -> None:
        self._names.forget_topic()

    def add_sightings(self, sightings: Sequence[tuple[Link, Sighting]], parent: Parent | None) -> None:
        """`parent` is None for a listing, which says nothing of them."""
        rivals = []
        for link, seen in sightings:
            evidence = link.evidence
            evidence.add_label(seen.label)
            if hint := self._languages.hint(link.url, seen.anchor, seen.language):
                evidence.language_hint = max(evidence.language_hint, hint, key=lambda own: (abs(own), own))
            if parent:
                context = self._names.context(seen.context) if seen.context and self.is_learning else 0.0
                evidence.add_parent(parent, context)
            if seen.anchor and not evidence.anchor:
                evidence.anchor, evidence.margin = seen.anchor, None
            elif seen.anchor and self.is_learning and seen.anchor.casefold() != evidence.anchor.casefold():
                rivals.append((link, seen.anchor))
        triples = [(link.url, link.evidence.anchor, anchor) for link, anchor in rivals]
        for (link, anchor), is_better in zip(rivals, self._names.are_better(triples) if rivals else (), strict=True):
            if is_better:
                link.evidence.anchor, link.evidence.margin = anchor, None

    def look_at(self, links: Sequence[Link]) -> None:
        """Work out what is not known of these links, which is quicker for many at once."""
        if self.is_learning and (new := [(own.url, own.evidence) for own in links if own.evidence.margin is None]):
            self._names.appraise(new)
            for (_, evidence), lift in zip(new, self._genre.lifts([url for url, _ in new]), strict=True):
                evidence.genre = lift

    def score(self, link: Link, section: Yield) -> float:
        """Of a link that has been looked at."""
        evidence, last_resort = link.evidence, _NOT_A_PAGE if _FILE_SUFFIX.search(link.url) else 0.0
        if not self.is_focused:
            return last_resort - link.depth
        evidence.hub = self.hubs.get(link.id, 0.0)
        if not self.is_learning:
            lift = _HUB_IN_SOFT_FOCUS * evidence.hub
            return last_resort + (evidence.best_parent if evidence.parents else PRIOR_RELEVANCE) + lift
        evidence.section = (section.kept + _HOPED_PAGES) / (section.fetched + _HOPED_PAGES)
        return last_resort + float(sum(map(mul, self.weights, signals_of(evidence))))
