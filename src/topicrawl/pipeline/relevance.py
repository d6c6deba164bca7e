"""A crawl's topic as its folder has it, with the user's examples, marks and removals."""

import sqlite3
from dataclasses import replace

import numpy as np

from topicrawl.config.settings import Settings
from topicrawl.focus.examples import Example
from topicrawl.focus.features import PageFeatures
from topicrawl.focus.languages import Languages
from topicrawl.focus.multilingual import MultilingualModel
from topicrawl.focus.outline import Node
from topicrawl.focus.topic import Judgement, Topic
from topicrawl.store.corrections import Removals
from topicrawl.store.models import store_model, stored_model
from topicrawl.store.reasons import Reason
from topicrawl.store.state import CrawlState
from topicrawl.store.urls import Role, UrlRecord
from topicrawl.text.embeddings import DIMENSIONS

_EXAMPLE_ROLES = (Role.EXAMPLE, Role.COUNTER_EXAMPLE)


class Relevance:
    def __init__(
        self, settings: Settings, state: CrawlState, removals: Removals, multilingual: MultilingualModel | None
    ) -> None:
        self._min_relevance = settings.min_relevance
        self._state = state
        self._removals = removals
        self.languages = Languages(settings.languages)
        self.examples = list(map(Example.from_json, state.examples))
        self._marks = {key: Example.from_json(data) for key, data in state.marks}
        outline = [Node(*node) for node in state.taxonomy]
        self.topic = Topic(settings.topics, settings.nodes, self._shown(), outline, multilingual)

    def learn_example(self, record: UrlRecord, page: PageFeatures) -> bool:
        """Returns whether the page is one of the user's examples, and so has changed the topic."""
        if record.role not in _EXAMPLE_ROLES or not page.length:
            return False
        self.examples.append(Example.of(page, is_positive=record.role == Role.EXAMPLE))
        self._state.examples = [example.to_json() for example in self.examples]
        self.topic.retrain(self._shown())
        return True

    def set_marks(self, marks: dict[int, Example | None]) -> None:
        """By the URL's key. None takes a mark back."""
        for key, example in marks.items():
            self._marks.pop(key, None)
            if example:
                self._marks[key] = example
        self._state.marks = [(key, example.to_json()) for key, example in self._marks.items()]
        self.topic.retrain(self._shown())

    def with_users_word(self, record: UrlRecord, judgement: Judgement) -> Judgement:
        """A page that the user has marked, or given as an example, is what they say it is."""
        if record.key in self._marks:
            is_on_topic = self._marks[record.key].is_positive
        elif record.role in _EXAMPLE_ROLES:
            is_on_topic = record.role == Role.EXAMPLE
        else:
            return judgement
        return replace(judgement, relevance=float(is_on_topic), is_in_focus=is_on_topic, grounds="you said so")

    def reason(self, record: UrlRecord, relevance: float, language: str | None) -> Reason:
        """For a page that is stored."""
        if record.key in self._removals.keys or self._removals.has_site_of(record.url):
            return Reason.REMOVED
        if not self.languages.admit(language):
            return Reason.OTHER_LANGUAGE
        return Reason.KEPT if relevance >= self._min_relevance else Reason.OFF_TOPIC

    def _shown(self) -> list[Example]:
        return [*self.examples, *self._marks.values()]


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
