"""Scores a link before it is fetched, by its anchor, its URL and the pages that point to it."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from topicrawl.focus.features import PageFeatures, name_features
from topicrawl.focus.genre import UrlGenre
from topicrawl.focus.languages import Languages
from topicrawl.focus.topic import KEEP, Judgement, Topic
from topicrawl.text.embeddings import Vector, unit, zeros

Focus = Literal["learned", "soft", "hard", "none"]

# Weights in units of the name's cosine to the topic, set by harvest on the Wikispeedia web and on Debian's manuals.
_WORD_MATCH = 0.15
_GENRE, _LANGUAGE = 0.15, 0.4
_MEAN_PARENT = 0.35
_ON_TOPIC_PARENTS = 0.03
_OFF_TOPIC_PARENTS = -0.04
_PRIOR_RELEVANCE = 0.3  # Of one imagined parent, so that a sitemap's link ranks amid the others.
# What the mean vectors of the pages seen come to weigh beside the topic's own, and how many pages give half of that.
_KEPT_PAGES, _OFF_TOPIC_PAGES, _PAGES_FOR_HALF = 1.0, -0.8, 5
_OFF_TOPIC = "-"  # No topic is called this: it has no words.
_INDEX_PAGE = 0.3  # Over the depth. A folder's front page is worth what it leads to, whatever it is called.
_INDEX_URL = re.compile(r"/(?:(?:index|default|contents|toc|sitemap)\.\w+)?$")
# A section is trusted to be all on topic until it shows otherwise, which makes the crawl try each at least once.
_SECTION, _HOPED_PAGES = 0.4, 1.0
# These are judgement: a menu's links say little about the page that they are on, and a media file is no page.
_OUTSIDE_BODY = -0.02
_WORTH_OF_LABEL = {"main": 0.0, "heading": 0.0, "related": 0.0, "supporting_links": 0.0, "footer": -0.05, "ad": -0.3}
_NOT_A_PAGE = -1000.0
_FILE_SUFFIX = re.compile(
    r"\.(?:png|jpe?g|gif|webp|svg|ico|mp[34]|webm|avi|mov|ogg|wav|zip|gz|tgz|bz2|xz|7z|rar|exe|dmg|iso|deb|rpm|apk|css|js"
    r"|woff2?|pdf|txt|epub|docx?|xlsx?|pptx?)(?:\?|$)",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Evidence:
    """What is known of a link, in raw form: scores go stale as the scorer learns, but this does not."""

    anchor: str = ""
    """The most promising of its anchor texts."""
    label: str | None = None
    """The most promising label among the blocks that it was found in."""
    parents: int = 0
    on_topic_parents: int = 0
    relevance_sum: float = 0.0
    best_parent: float = 0.0
    language_hint: float = 0.0
    """From -1 to 1: what speaks for its being in a wanted language."""
    genre: float = 0.0
    """What the URL classifier said when the link was last looked at."""
    affinity: float | None = None
    """How close anchor and URL were to the topic when last looked at."""

    def add_label(self, label: str | None) -> None:
        if label and (self.label is None or worth_of(label) > worth_of(self.label)):
            self.label = label

    def add_parent(self, relevance: float) -> None:
        self.parents += 1
        self.on_topic_parents += relevance >= KEEP
        self.relevance_sum += relevance
        self.best_parent = max(self.best_parent, relevance)


@dataclass(slots=True)
class Yield:
    """Of a section: pages fetched, and those of them that were on topic and new."""

    fetched: int = 0
    kept: int = 0


def worth_of(label: str) -> float:
    """What it adds to a link's score to be in a block with this label."""
    return _WORTH_OF_LABEL.get(label, _OUTSIDE_BODY)


def section_of(url: str) -> str:
    """The folder that a page is in. `/a/b/` counts as a page in `/a`, like `/a/b`."""
    return (url.partition("?")[0].partition("//")[2].rstrip("/").rsplit("/", 1))[0]


class LinkScorer:
    """Higher is fetched sooner. It learns from the kept pages which names go with the topic."""

    def __init__(
        self,
        topic: Topic,
        languages: Languages,
        focus: Focus,
        learnt: dict[str, Any],
        judged: Callable[[], Iterable[tuple[str, bool]]],
    ) -> None:
        self._topic, self._languages, self._focus = topic, languages, focus
        self._genre = UrlGenre(judged() if focus == "learned" and learnt else ())
        # The number of pages and the sum of their vectors: of the kept ones by topic text, and of all others.
        self._seen = {name: (count, np.array(total, np.float32)) for name, (count, total) in learnt.items()}
        self._vectors: list[Vector] = []
        self.refresh()

    @property
    def is_learning(self) -> bool:
        return self._focus == "learned" and bool(self._topic.subjects or self._languages.wanted)

    @property
    def pages_learnt(self) -> int:
        return sum(count for count, _ in self._seen.values())

    def learnt(self) -> dict[str, Any]:
        """The state to give to a later scorer, as JSON data."""
        return {name: (count, total.tolist()) for name, (count, total) in self._seen.items()}

    def learn(self, url: str, page: PageFeatures, judgement: Judgement, *, is_kept: bool) -> None:
        """Take in a page. It has no effect until `refresh`, so that scores stay comparable in between."""
        self._genre.learn(url, is_kept)
        name = (judgement.topic or "") if judgement.relevance >= KEEP else _OFF_TOPIC
        count, total = self._seen.get(name, (0, zeros()))
        self._seen[name] = count + 1, total + page.vector

    def refresh(self) -> None:
        """Move toward the kept pages and away from the others, which takes out what all of a site's pages share."""
        self._genre.catch_up()
        away = _OFF_TOPIC_PAGES * self._mean(_OFF_TOPIC)
        self._vectors = [
            unit(subject.vector + _KEPT_PAGES * self._mean(subject.text or "") + away) * subject.vector.any()
            for subject in self._topic.subjects
        ]

    def _mean(self, name: str) -> Vector:
        count, total = self._seen.get(name, (0, zeros()))
        return unit(total) * np.float32(count / (count + _PAGES_FOR_HALF))

    def add_anchor(self, url: str, evidence: Evidence, anchor: str, language: str | None) -> None:
        hint = self._languages.hint(url, anchor, language)
        evidence.language_hint = max(evidence.language_hint, hint, key=lambda own: (abs(own), own))
        if not evidence.anchor:
            evidence.anchor, evidence.affinity = anchor, None
        elif anchor and anchor != evidence.anchor and self.is_learning:
            affinity = self._affinity(anchor, url)
            if evidence.affinity is None or affinity > evidence.affinity:
                evidence.anchor, evidence.affinity = anchor, affinity

    def look_at(self, links: list[tuple[str, Evidence]]) -> None:
        """Work out what is not known of these links, which is quicker for many at once."""
        new = [(url, evidence) for url, evidence in links if evidence.affinity is None] if self.is_learning else []
        for (url, evidence), lift in zip(new, self._genre.lifts([url for url, _ in new]), strict=True):
            evidence.genre, evidence.affinity = lift, self._affinity(evidence.anchor, url)

    def score(self, url: str, depth: int, evidence: Evidence, section: Yield) -> float:
        last_resort = _NOT_A_PAGE if _FILE_SUFFIX.search(url) else 0.0
        if self._focus == "none" or not (self._topic.subjects or self.is_learning):
            return last_resort - depth
        if self._focus != "learned":
            return last_resort + (evidence.best_parent if evidence.parents else _PRIOR_RELEVANCE)
        self.look_at([(url, evidence)])
        return (
            last_resort
            + (evidence.affinity or 0.0)
            + _GENRE * evidence.genre
            + _LANGUAGE * evidence.language_hint
            + _MEAN_PARENT * (evidence.relevance_sum + _PRIOR_RELEVANCE) / (evidence.parents + 1)
            + _SECTION * (section.kept + _HOPED_PAGES) / (section.fetched + _HOPED_PAGES)
            + _ON_TOPIC_PARENTS * math.log1p(evidence.on_topic_parents)
            + _OFF_TOPIC_PARENTS * math.log1p(evidence.parents - evidence.on_topic_parents)
            + (_INDEX_PAGE / max(1, depth) if _INDEX_URL.search(url) else 0.0)
            + (worth_of(evidence.label) if evidence.label else 0.0)
        )

    def _affinity(self, anchor: str, url: str) -> float:
        name = name_features(anchor, url)
        return max(
            (
                float(name.vector @ vector) + _WORD_MATCH * math.sqrt(subject.words_in(name))
                for subject, vector in zip(self._topic.subjects, self._vectors, strict=True)
            ),
            default=0.0,
        )
