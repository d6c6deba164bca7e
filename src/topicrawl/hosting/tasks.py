"""The jobs that no command does. Each runs as a process of this module, with its arguments as JSON."""

import json
import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from topicrawl import api
from topicrawl.config.run_config import RunConfig, make_run_config
from topicrawl.config.settings import Settings, merge, stored_settings
from topicrawl.engine.runs import rejudge
from topicrawl.engine.settings_change import change_settings
from topicrawl.errors import InputError, TopicrawlError
from topicrawl.hosting.made_tables import MadeTables
from topicrawl.store.folder import Folder
from topicrawl.urls.parsing import parse_typed, readable

_FIELD_OF = {"topic": "topics", "not_topic": "not_topics", "language": "languages"}
_OF_JUDGING = {"topics", "not_topics", "languages", "min_relevance"}


def changed_fields(stored: Settings, options: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of `Settings` that these options change, checked. An empty list clears one."""
    urls = list(map(parse_typed, options.get("urls", [])))
    given = make_run_config({name: value for name, value in options.items() if value != []} | {"urls": urls}).given
    given |= {_FIELD_OF.get(name, name): [] for name, value in options.items() if value == []}
    if "urls" in given:  # A suggested start page stays one, and an example may stand in for start pages.
        given["discovered"] = [url for url in stored.discovered if url in given["urls"]]
        given["urls"] = [url for url in given["urls"] if url not in stored.discovered]
    changed = {name: value for name, value in given.items() if value != getattr(stored, name)}
    merge(replace(stored, **changed), {})
    return changed


def apply_settings(folder: Folder, changed: dict[str, Any]) -> None:
    """The judging goes first, as only that can fail or take long."""
    given = {name: value for name, value in changed.items() if name in _OF_JUDGING}
    if "topics" in given:  # A new description takes the place of the old one alone.
        with folder.snapshot() as db:
            stored = stored_settings(db)
        examples = {"examples": stored.example_urls, "counter_examples": stored.counter_example_urls}
        given = {"nodes": stored.nodes, "not_topics": stored.not_topics} | examples | given
    if given:
        rejudge(folder, RunConfig(given))
    if of_crawling := {name: value for name, value in changed.items() if name not in _OF_JUDGING}:
        change_settings(folder, of_crawling)


def make_table(folder: Folder, order: dict[str, Any]) -> None:
    name = order.pop("name") or readable(order["url"])
    records = api.fetch_records(**order)
    if not records:
        raise InputError(records.problem or "The page has no list of records.")
    MadeTables(folder).add(name, order["url"], records)


if __name__ == "__main__":
    try:
        {"settings": apply_settings, "table": make_table}[sys.argv[1]](Folder(sys.argv[2]), json.loads(sys.argv[3]))
    except TopicrawlError as error:
        sys.exit(f"Error: {error}")
