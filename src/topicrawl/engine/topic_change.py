"""Gives a crawl another topic, with no fetching."""

from dataclasses import asdict, astuple

from topicrawl.config.run_config import RunConfig
from topicrawl.config.settings import DEFINING, Settings, stored_settings, with_new_topic
from topicrawl.errors import InputError
from topicrawl.focus.examples import Example
from topicrawl.focus.features import features_of
from topicrawl.frontier.states import Trigger
from topicrawl.frontier.sweeps import Sweep
from topicrawl.store.models import store_model
from topicrawl.store.tables import Tables
from topicrawl.store.topic_change import forget_topic
from topicrawl.store.urls import Role, key_for


def change_topic(tables: Tables, config: RunConfig) -> bool:
    """Stores the settings and the examples. Returns whether the pages must be judged anew."""
    before, state = stored_settings(tables.db), tables.state
    settings = with_new_topic(before, config.given)
    if config.outline:
        state.taxonomy = list(map(astuple, config.outline))
    if settings.multilingual != before.multilingual:
        store_model(tables.db, "bridge", None)
    if config.given.keys() & DEFINING:
        examples = [*config.file_examples, *_stored_examples(tables, before, settings)]
        state.examples = [example.to_json() for example in examples]
    state.settings = asdict(settings)
    return bool(config.given.keys() - {"min_relevance"})


def rank_links_anew(tables: Tables) -> None:
    """When the crawl next goes on."""
    state = tables.state
    forget_topic(tables.db)
    state.shares = []
    state.link_weights = []
    state.likely_more = None
    Sweep(tables.urls, state.reconsidering, lambda stored: setattr(state, "reconsidering", stored)).request(
        Trigger.SETTINGS
    )


def _stored_examples(tables: Tables, before: Settings, settings: Settings) -> list[Example]:
    """They take the roles of those that were examples before."""
    urls, examples = tables.urls, []
    for record in urls.given():
        if record.role != Role.START:
            is_start = record.role == Role.EXAMPLE and not before.urls
            record.role = Role.START if is_start or record.url in before.urls else Role.LINK
            urls.save([record])
    for given, role in (settings.example_urls, Role.EXAMPLE), (settings.counter_example_urls, Role.COUNTER_EXAMPLE):
        for url in given:
            found = urls.find(key_for(url))
            if not (found and (page := tables.pages.get((record := urls.end_of(found)).id))):
                raise InputError(
                    f"The crawl has no page {url}, and `rejudge` fetches none. Save it, and give the file."
                )
            record.role = role
            urls.save([record])
            examples.append(Example.of(features_of(record.url, page), is_positive=role == Role.EXAMPLE))
    return examples
