"""The ways to score links before they are fetched."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import mul
from typing import Protocol

from topicrawl.focus.anchor_text import AnchorText
from topicrawl.focus.genre import UrlGenre
from topicrawl.focus.languages import Languages
from topicrawl.focus.link_company import Company
from topicrawl.focus.link_features import LinkFeatures, Parent, Yield
from topicrawl.focus.link_model import PRIOR_RELEVANCE, first_weights, fit_weights, signals_of
from topicrawl.focus.topic import Topic
from topicrawl.protocols import Candidate

REMEMBERED = 2000
"""The link model is fitted to so many of the latest pages. A crawl that goes on learns them again from its tables."""
_MIN_LESSONS = 8
# A section is trusted to be all on topic until it shows otherwise, which makes the crawl try each at least once.
_HOPED_PAGES = 1.0
_MAX_CREDIT, _FINDS_FOR_HALF = 0.8, 4  # An index page's worth, from the kept pages that were first found on it.
_HUB_IN_SOFT_FOCUS = 0.1
_ALONE: Company = 0.0, 0.0, 0.0

YieldAt = Callable[[str], Yield]
"""What the section of a URL has yielded."""


class FrontierLink(Protocol):
    id: int
    url: str
    depth: int
    parent: int | None
    features: LinkFeatures

    def as_candidate(self) -> Candidate: ...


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


class LinkScorer:
    """What all scorers share: they gather what pages say of a link, and by default learn nothing."""

    is_focused = True
    """Its scores depend on how pages were judged."""
    is_learning = False
    is_final = False
    """A score stands as it was given: it neither goes stale, nor is lowered for looking like a trap."""

    def __init__(self, languages: Languages) -> None:
        self._languages = languages
        self.weights: list[float] = []
        self.hubs: dict[int, float] = {}
        """From the distiller, by URL id."""
        self.company: dict[int, Company] = {}

    def score(self, links: Sequence[FrontierLink], yield_at: YieldAt) -> list[float]:
        """One finite number for each. Higher is fetched sooner."""
        raise NotImplementedError

    def add_sightings(self, sightings: Sequence[tuple[FrontierLink, Sighting]], parent: Parent | None) -> None:
        """`parent` is None for a listing, which says nothing of them."""
        for link, seen in sightings:
            features = link.features
            features.add_label(seen.label)
            if hint := self._languages.hint(link.url, seen.anchor, seen.language, parent.language if parent else None):
                features.language_hint = max(features.language_hint, hint, key=lambda value: (abs(value), value))
            if parent:
                features.add_parent(parent, self._closeness(seen.context, parent.language) if seen.context else 0.0)
            if seen.anchor and not features.anchor:
                features.anchor = seen.anchor
                features.margin = None

    def learn(self, link: FrontierLink, relevance: float) -> None:
        """Take in a page. It has no effect until `refit`, so that scores stay comparable in between."""

    def revise(self, relevances: Mapping[int, float]) -> None:
        """Pages that it has taken in have been judged anew."""

    def refit(self) -> None:
        """Apply what has been learnt."""

    def topic_changed(self) -> None:
        """By an example."""

    def _closeness(self, context: str, language: str | None) -> float:
        return 0.0


class BreadthFirst(LinkScorer):
    is_focused = False

    def score(self, links: Sequence[FrontierLink], yield_at: YieldAt) -> list[float]:
        return [-link.depth for link in links]


class SoftFocus(LinkScorer):
    """The paper's: a link is as good as the best page that it was found on."""

    def score(self, links: Sequence[FrontierLink], yield_at: YieldAt) -> list[float]:
        scores = []
        for link in links:
            features = link.features
            features.hub = self.hubs.get(link.id, 0.0)
            best_parent = features.best_parent if features.parents else PRIOR_RELEVANCE
            scores.append(best_parent + _HUB_IN_SOFT_FOCUS * features.hub)
        return scores


class CustomScorer(LinkScorer):
    is_final = True

    def __init__(self, languages: Languages, score: Callable[[list[Candidate]], list[float]]) -> None:
        super().__init__(languages)
        self._score = score

    def score(self, links: Sequence[FrontierLink], yield_at: YieldAt) -> list[float]:
        return self._score([link.as_candidate() for link in links]) if links else []


@dataclass(slots=True)
class _Lesson:
    url: str
    signals: list[float] | None
    """None for a page that the user gave, or that was chosen for an earlier topic."""
    relevance: float
    finds: int = 0

    @property
    def worth(self) -> float:
        return max(self.relevance, _MAX_CREDIT * self.finds / (self.finds + _FINDS_FOR_HALF))


class LearnedScorer(LinkScorer):
    """Scores the link itself, by a model that is refitted to how links have turned out."""

    is_learning = True

    def __init__(self, languages: Languages, topic: Topic, *, may_be_romanised: bool) -> None:
        super().__init__(languages)
        self._anchor_text = AnchorText(topic, may_be_romanised=may_be_romanised)
        self._genre = UrlGenre()
        self._lessons: dict[int, _Lesson] = {}
        self._new: list[tuple[str, str, float]] = []
        self.weights = first_weights()

    def score(self, links: Sequence[FrontierLink], yield_at: YieldAt) -> list[float]:
        self._appraise([(link.url, link.features) for link in links if link.features.margin is None])
        scores = []
        for link in links:
            section = yield_at(link.url)
            link.features.hub = self.hubs.get(link.id, 0.0)
            link.features.siblings, link.features.beside, link.features.vouched = self.company.get(link.id, _ALONE)
            link.features.section = (section.kept + _HOPED_PAGES) / (section.fetched + _HOPED_PAGES)
            scores.append(math.fsum(map(mul, self.weights, signals_of(link.url, link.features))))
        return scores

    def add_sightings(self, sightings: Sequence[tuple[FrontierLink, Sighting]], parent: Parent | None) -> None:
        super().add_sightings(sightings, parent)
        rivals = [
            (link, seen.anchor)
            for link, seen in sightings
            if seen.anchor and seen.anchor.casefold() != link.features.anchor.casefold()
        ]
        if not rivals:
            return
        verdicts = self._anchor_text.are_better([(link.url, link.features.anchor, anchor) for link, anchor in rivals])
        for (link, anchor), is_better in zip(rivals, verdicts, strict=True):
            if is_better:
                link.features.anchor = anchor
                link.features.margin = None

    def learn(self, link: FrontierLink, relevance: float) -> None:
        was_chosen = link.depth and link.features.margin is not None
        signals = signals_of(link.url, link.features) if was_chosen else None
        self._lessons[link.id] = _Lesson(link.url, signals, relevance)
        self._new.append((link.features.anchor, link.url, relevance))
        if relevance >= 0.5 and (parent := self._lessons.get(link.parent or 0)):
            parent.finds += 1
            if parent.finds == _FINDS_FOR_HALF and parent.relevance < 0.5:  # URLs like it may be indexes too.
                self._new += [("", parent.url, 0.5)] * 2

    def revise(self, relevances: Mapping[int, float]) -> None:
        for url_id in relevances.keys() & self._lessons.keys():
            self._lessons[url_id].relevance = relevances[url_id]

    def refit(self) -> None:
        if not self._new:
            return
        anchors, urls, worths = zip(*self._new, strict=True)
        self._anchor_text.learn(list(zip(anchors, urls, strict=True)), worths)
        self._genre.learn(urls, [worth >= 0.5 for worth in worths])
        self._new.clear()
        self._lessons = dict(islice(self._lessons.items(), max(0, len(self._lessons) - REMEMBERED), None))
        usable = [(lesson.signals, lesson.worth) for lesson in self._lessons.values() if lesson.signals]
        if len(usable) >= _MIN_LESSONS:
            self.weights = fit_weights([signals for signals, _ in usable], [worth for _, worth in usable])

    def topic_changed(self) -> None:
        self._anchor_text.forget_topic()

    def _closeness(self, context: str, language: str | None) -> float:
        return self._anchor_text.context(context, language)

    def _appraise(self, new: list[tuple[str, LinkFeatures]]) -> None:
        """Work out what is not known of these links, which is quicker for many at once."""
        if new:
            self._anchor_text.appraise(new)
            for (_, features), lift in zip(new, self._genre.lifts([url for url, _ in new]), strict=True):
                features.genre = lift
