"""A crawl's topic as its folder has it, with the user's examples, marks and removals."""

import sqlite3
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from topicrawl.config.settings import Settings
from topicrawl.focus.examples import Example
from topicrawl.focus.features import PageFeatures
from topicrawl.focus.grounds import YOUR_WORD
from topicrawl.focus.languages import Languages
from topicrawl.focus.multilingual import MultilingualModel
from topicrawl.focus.outline import Node
from topicrawl.focus.topic import Judgement, Topic
from topicrawl.store.corrections import Marks, Removals
from topicrawl.store.models import store_model, stored_model
from topicrawl.store.reasons import Reason
from topicrawl.store.state import CrawlState
from topicrawl.store.urls import Role, UrlRecord
from topicrawl.text.embeddings import DIMENSIONS

_EXAMPLE_ROLES = (Role.EXAMPLE, Role.COUNTER_EXAMPLE)


class Relevance:
    def __init__(
        self,
        settings: Settings,
        state: CrawlState,
        marks: Marks,
        removals: Removals,
        multilingual: MultilingualModel | None,
    ) -> None:
        self.min_relevance = settings.min_relevance
        self._state = state
        self._marks = marks
        self._removals = removals
        self.languages = Languages(settings.languages)
        self.examples = list(map(Example.from_json, state.examples))
        outline = [Node(*node) for node in state.taxonomy]
        self.topic = Topic(settings.topics, settings.nodes, self.examples, outline, multilingual, settings.not_topics)
        self.on_new_example: Callable[[], None] = lambda: None

    def learn_example(self, record: UrlRecord, page: PageFeatures) -> None:
        """If the page is one of the user's examples."""
        if record.role in _EXAMPLE_ROLES and page.length:
            self.examples.append(Example.of(page, is_positive=record.role == Role.EXAMPLE))
            self._state.examples = [example.to_json() for example in self.examples]
            self.topic.retrain(self.examples)
            self.on_new_example()

    def users_word(self, record: UrlRecord) -> bool | None:
        """Whether the page is on topic, if the user has marked it or given it as an example."""
        if record.key in self._marks.keys:
            return self._marks.keys[record.key]
        return record.role == Role.EXAMPLE if record.role in _EXAMPLE_ROLES else self._marks.by_prefix(record.url)

    def with_users_word(self, record: UrlRecord, judgement: Judgement) -> Judgement:
        if (is_on_topic := self.users_word(record)) is None:
            return judgement
        return replace(judgement, relevance=float(is_on_topic), is_in_focus=is_on_topic, grounds=YOUR_WORD)

    def reason(self, record: UrlRecord, relevance: float, language: str | None) -> Reason:
        """For a page that is stored."""
        if record.key in self._removals.keys or self._removals.has_site_of(record.url):
            return Reason.REMOVED
        if not self.languages.admit(language):
            return Reason.OTHER_LANGUAGE
        return Reason.KEPT if relevance >= self.min_relevance else Reason.OFF_TOPIC


def multilingual_model(db: sqlite3.Connection, settings: Settings) -> MultilingualModel | None:
    """Its map into our space is fitted once, and stored."""
    if settings.multilingual in (None, "off"):
        return None
    stored = stored_model(db, "bridge")
    mapping = np.frombuffer(stored, "<f4").reshape(-1, DIMENSIONS) if stored else None
    model = MultilingualModel(str(settings.multilingual), mapping)
    if not stored:
        store_model(db, "bridge", model.mapping.astype("<f4").tobytes())
    return model
