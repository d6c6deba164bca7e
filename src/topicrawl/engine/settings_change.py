"""Changes where and how fast a crawl goes on, with no fetching."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from topicrawl.config.settings import merge, stored_settings
from topicrawl.frontier.states import Trigger
from topicrawl.frontier.sweeps import Sweep
from topicrawl.store.folder import Folder
from topicrawl.store.tables import Tables
from topicrawl.store.urls import Role


def change_settings(folder: Folder, given: Mapping[str, Any]) -> None:
    """`given` are fields of `Settings`. Unlike in a run, its start URLs take the place of the earlier ones."""
    with folder.write() as db:
        tables, before = Tables(db), stored_settings(db)
        settings = merge(replace(before, **given), {})
        for record in tables.urls.given():
            if record.role == Role.START and record.url in {*before.start_urls} - {*settings.start_urls}:
                record.role = Role.LINK
                tables.urls.save([record])
        if not settings.admits_as(before):
            state = tables.state
            Sweep(tables.urls, state.reconsidering, partial(setattr, state, "reconsidering")).request(Trigger.SETTINGS)
        tables.state.settings = asdict(settings)
        tables.commit()
