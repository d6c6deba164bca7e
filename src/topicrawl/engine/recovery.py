"""Brings a folder from where its last run left it, however that ended, to where this one can begin."""

import warnings
from dataclasses import asdict, astuple

from topicrawl.config.run_config import RunConfig
from topicrawl.config.settings import Settings, stored_settings
from topicrawl.errors import InputError, InputWarning
from topicrawl.focus.link_scorer import REMEMBERED
from topicrawl.frontier.admission import Admission
from topicrawl.frontier.claims import Claims
from topicrawl.frontier.filters import Filters
from topicrawl.frontier.politeness import Hosts
from topicrawl.frontier.requests import PageRequest
from topicrawl.frontier.rescoring import Rescoring
from topicrawl.frontier.states import Trigger, UrlStates
from topicrawl.frontier.url_dedup import DuplicateUrlFilter
from topicrawl.net.browser import has_extra
from topicrawl.store.archive import Archive, Position
from topicrawl.store.claims import ClaimJournal
from topicrawl.store.folder import Folder
from topicrawl.store.models import store_model, stored_model
from topicrawl.store.pages import PageTable
from topicrawl.store.reasons import UNDECIDED, Reason
from topicrawl.store.tables import Tables
from topicrawl.store.urls import Role, Standing, UrlTable
from topicrawl.version import VERSION


def store_settings(tables: Tables, config: RunConfig, settings: Settings) -> None:
    """A first run also stores what defines the crawl for good."""
    if not tables.state.settings:
        store_model(tables.db, "blocks", config.model)
        tables.state.examples = [example.to_json() for example in config.file_examples]
        tables.state.taxonomy = list(map(astuple, config.outline))
    if config.model not in (None, stored_model(tables.db, "blocks")):
        raise InputError(
            "This folder's pages were read with another model. Nothing was changed. Leave out --model, or first "
            "apply the new one with `topicrawl reread`."
        )
    before = stored_settings(tables.db) if tables.state.spent else settings
    if ("judge" in before.plugins) != ("judge" in settings.plugins):
        advice = "The pages so far keep the verdicts that they had before. To judge all alike, run `reread`."
        warnings.warn(InputWarning(advice), stacklevel=1)
    if before.selectors != settings.selectors:
        advice = "The new selectors hold for the pages to come. To apply them to the pages so far, run `reread`."
        warnings.warn(InputWarning(advice), stacklevel=1)
    if before.dedup != settings.dedup:
        advice = "The new --dedup holds for the pages to come. To apply it to the pages so far, run `reread`."
        warnings.warn(InputWarning(advice), stacklevel=1)
    tables.state.settings = asdict(settings)


def open_archive(folder: Folder, tables: Tables) -> Archive:
    committed = Position(*tables.state.archive)
    archive = Archive(folder.archive, committed, f"topicrawl/{VERSION}")
    if archive.end < committed:
        tables.fetches.forget_archive_from(archive.end)
    return archive


def recall_lessons(urls: UrlTable, pages: PageTable, rescoring: Rescoring) -> None:
    """A fetched URL's features stay as they were, so the link scorer can learn all again from the tables."""
    records = urls.latest(REMEMBERED)
    relevances = pages.relevances([record.id for record in records])
    for record in records:
        is_judged = record.reason in (Reason.KEPT, Reason.OFF_TOPIC)
        rescoring.learn(record, relevances.get(record.id, 0.0) if is_judged else 0.0)
    rescoring.refit()


def recover_claims(journal: ClaimJournal, admission: Admission, claims: Claims) -> None:
    """What was requested after the last commit keeps its place in the budget."""
    for claim in journal.read():
        record = admission.record_for(claim.url, claim.depth)
        if record.reason in UNDECIDED:
            record.role = claim.role
            record.standing = Standing.ENDORSED
            record.depth = min(record.depth, claim.depth)
            claims.claim(record)


def requeue_claimed(
    urls: UrlTable, states: UrlStates, hosts: Hosts, filters: Filters, url_dedup: DuplicateUrlFilter
) -> None:
    for record in urls.claimed():
        url_dedup.release(record.id)
        if rejection := filters.reject(record):
            states.move(record, *rejection)
        else:
            hosts.add_urgent(PageRequest.of(record))


def add_given(settings: Settings, urls: UrlTable, admission: Admission) -> None:
    for given, role in (
        (settings.example_urls, Role.EXAMPLE),
        (settings.counter_example_urls, Role.COUNTER_EXAMPLE),
        ([*settings.urls, *settings.discovered], Role.START),
    ):
        for url in given:
            admission.add_given(url, role)
    admission.reopen(urls.given(), Trigger.GIVEN)


def triggers_of_settings(settings: Settings, before: Settings) -> list[Trigger]:
    triggers = []
    if not settings.admits_as(before):
        triggers.append(Trigger.SETTINGS)
    # Code may have changed under the same name.
    if {"url_filter", "link_scorer"} & (settings.plugins.keys() | before.plugins.keys()):
        triggers.append(Trigger.FILTERS)
    if settings.plugins.get("readers") not in (None, before.plugins.get("readers")):
        triggers += [Trigger.READER, Trigger.FILTERS]
    return triggers


def triggers_of_retrying(tables: Tables, settings: Settings, *, retry_failed: bool) -> list[Trigger]:
    """Failed URLs if that is asked for; shells too, and also when they can be rendered for the first time."""
    can_render = has_extra() and settings.render != "never"
    is_new_chance = retry_failed or tables.state.rendered_as != [can_render, settings.render]
    tables.state.rendered_as = [can_render, settings.render]
    triggers = [Trigger.RETRY] if retry_failed else []
    if can_render and is_new_chance:
        tables.renderings.give_new_chance()
        triggers.append(Trigger.BROWSER)
    return triggers
