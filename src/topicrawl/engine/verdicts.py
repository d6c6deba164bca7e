"""A crawl's topic as its folder has it, with the user's examples and marks, and the verdict on each page."""

import sqlite3
from dataclasses import replace

import numpy as np

from topicrawl.engine.settings import Settings
from topicrawl.focus.bridge import Bridge
from topicrawl.focus.examples import Example
from topicrawl.focus.features import PageFeatures, features_of
from topicrawl.focus.languages import Languages
from topicrawl.focus.outline import Node
from topicrawl.focus.topic import Judgement, Topic
from topicrawl.store.corrections import Correction, Removals
from topicrawl.store.folder import State
from topicrawl.store.models import store_model, stored_model
from topicrawl.store.pages import PageTable
from topicrawl.store.reasons import JUDGED, Reason
from topicrawl.store.urls import Entry, Role, UrlTable
from topicrawl.text.embeddings import DIMENSIONS

EXAMPLE_ROLES = (Role.EXAMPLE, Role.COUNTER_EXAMPLE)


class Verdicts:
    def __init__(self, db: sqlite3.Connection, settings: Settings, urls: UrlTable) -> None:
        self._state, self._settings, self._urls, self._pages = State(db), settings, urls, PageTable(db)
        self.languages, self.removals = Languages(settings.languages), Removals(db)
        self.examples = list(map(Example.from_json, self._state.get("examples", [])))
        self._marks = {key: Example.from_json(data) for key, data in self._state.get("marks", [])}
        outline = [Node(*node) for node in self._state.get("taxonomy", [])]
        examples = [*self.examples, *self._marks.values()]
        self.topic = Topic(settings.topics, settings.nodes, examples, outline, _bridge(db, settings))

    def add_example(self, example: Example) -> None:
        self.examples.append(example)
        self._state.set(examples=[own.to_json() for own in self.examples])
        self.topic.retrain([*self.examples, *self._marks.values()])

    def judge(self, entry: Entry, page: PageFeatures) -> Judgement:
        """A page that the user has marked, or given as an example, is what they say it is."""
        judgement = self.topic.judge(page)
        said = entry.role == Role.EXAMPLE if entry.role in EXAMPLE_ROLES else None
        if entry.key in self._marks:
            said = self._marks[entry.key].is_positive
        return (
            judgement
            if said is None
            else replace(judgement, relevance=float(said), is_in_focus=said, grounds="you said so")
        )

    def reason(self, entry: Entry, relevance: float, language: str | None) -> Reason:
        if entry.key in self.removals.keys or self.removals.has_site_of(entry.url):
            return Reason.REMOVED
        if not self.languages.admit(language):
            return Reason.OTHER_LANGUAGE
        return Reason.KEPT if relevance >= self._settings.min_relevance else Reason.OFF_TOPIC

    def take_marks(self, marks: list[Correction]) -> None:
        """Retrain the topic, and judge all pages anew."""
        for mark in marks:
            self._marks.pop(key := int(mark.subject), None)
            if mark.value and (entry := self._urls.find(key)) and (page := self._pages.get(entry.id)):
                self._marks[key] = Example.of(features_of(entry.url, page), is_positive=mark.value == "on")
        self._state.set(marks=[(key, own.to_json()) for key, own in self._marks.items()])
        self.topic.retrain([*self.examples, *self._marks.values()])
        for url_id in self._pages.relevances():
            if page := self._pages.get(url_id):
                entry = self._urls.get(url_id)
                self._pages.set_judgement(url_id, self.judge(entry, features_of(entry.url, page)))

    def give_reasons(self) -> None:
        """To all stored pages, after a change of their relevance, the threshold or the removals."""
        for entries in self._urls.with_reasons(JUDGED):
            ids = [entry.id for entry in entries]
            relevances, languages = self._pages.relevances(ids), self._pages.languages(ids)
            for entry in entries:
                entry.reason = self.reason(entry, relevances[entry.id], languages[entry.id])
            self._urls.save([entry for entry in entries if entry.reason != entry.stored_reason])


def _bridge(db: sqlite3.Connection, settings: Settings) -> Bridge | None:
    if settings.multilingual in (None, "off"):
        return None
    stored = stored_model(db, "bridge")
    bridge = Bridge(
        str(settings.multilingual), np.frombuffer(stored, "<f4").reshape(-1, DIMENSIONS) if stored else None
    )
    if not stored:
        store_model(db, "bridge", bridge.mapping.astype("<f4").tobytes())
    return bridge
