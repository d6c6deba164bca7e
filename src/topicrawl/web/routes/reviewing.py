"""Reviewing the corpus: its map, how strict to be, and what was dropped on a guess."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from topicrawl import api
from topicrawl.corpus.dropped import DroppedGroup, dropped_groups, group_restorations, url_restoration
from topicrawl.corpus.explanation import find_record
from topicrawl.corpus.site_map import MappedPage, SiteMap, SiteSection, Standing
from topicrawl.errors import InputError
from topicrawl.store.corrections import Marks
from topicrawl.store.urls import UrlTable
from topicrawl.web.actions import Asked, Outcome, action
from topicrawl.web.routes.searching import Limit, Offset, Page
from topicrawl.web.screens import last_page, screen
from topicrawl.web.served import Served, Serving

router = APIRouter(tags=["Review"])
Threshold = Annotated[float, Query(ge=0, le=1)]
_PAGE_SIZE, _MAX_SECTIONS, _MAX_INNER, _MOVED_SHOWN, _MAX_GROUPS = 50, 40, 8, 10, 30


class Restoration(Asked):
    """URLs, or a group by its site, its cause or both."""

    urls: list[str] = Field(default_factory=list)
    site: str | None = None
    cause: str | None = None
    undo: bool = False


@dataclass(frozen=True, slots=True)
class MapPart:
    section: SiteSection
    sections: list[SiteSection]
    """Those directly in it, the largest first."""
    total: int
    pages: list[MappedPage]


@dataclass(frozen=True, slots=True)
class Preview:
    entering: int
    leaving: int
    first_entering: list[MappedPage]
    """The least relevant."""
    first_leaving: list[MappedPage]
    """The most relevant."""


@router.get("/map", include_in_schema=False)
def map_screen(
    request: Request,
    served: Serving,
    prefix: str = "",
    standing: Standing | None = None,
    page: Page = 1,
    skip: Offset = 0,
) -> Response:
    served.corpus.status()  # It says if there is no crawl.
    summary = served.summaries.latest("map", SiteMap)
    if (site_map := summary.value) is None:
        return screen(request, "counting", title="Review")
    if not prefix:  # With just one site, the top has nothing to choose.
        while len(only := site_map.sections_in(prefix)) == 1 and _size(only[0]) == _size(site_map.section(prefix)):
            prefix = only[0].prefix
    part = _part(served, site_map, prefix, standing, _PAGE_SIZE, (page - 1) * _PAGE_SIZE)
    with served.folder.snapshot() as db:
        marks = Marks(db).prefixes
    tree = [(inner, site_map.sections_in(inner.prefix)[:_MAX_INNER]) for inner in part.sections[skip:][:_MAX_SECTIONS]]
    values = {"found": part, "tree": tree, "marks": marks, "standing": standing, "has_topic": site_map.has_topic}
    values |= {"above": _way_down(site_map, prefix), "is_counting": not summary.is_fresh}
    values |= {"next_skip": skip + _MAX_SECTIONS if skip + _MAX_SECTIONS < len(part.sections) else None}
    pages = -(-part.total // _PAGE_SIZE)
    return last_page(request, page, pages) or screen(request, "map", page=page, pages=pages, **values)


@router.get("/strictness", include_in_schema=False)
def strictness_screen(
    request: Request, served: Serving, to: Annotated[float | None, Query(ge=0, le=1)] = None
) -> Response:
    kept, summary = served.corpus.status().kept, served.summaries.latest("map", SiteMap)
    if (site_map := summary.value) is None:
        return screen(request, "counting", title="Review")
    to = site_map.threshold if to is None else to
    values = {"to": to, "now": site_map.threshold, "has_topic": site_map.has_topic, "is_counting": not summary.is_fresh}
    return screen(request, "strictness", preview=_preview(served, site_map, to), kept=kept, **values)


@router.get("/dropped", include_in_schema=False)
def dropped_screen(
    request: Request, served: Serving, site: str | None = None, cause: str | None = None, page: Page = 1
) -> Response:
    is_one = bool(site and cause)
    with served.folder.snapshot() as db:
        examples = min(page, 200) * _PAGE_SIZE if is_one else 3
        groups = dropped_groups(db, site, cause, limit=_MAX_GROUPS, examples=examples)
    pages = min(200, -(-groups[0].count // _PAGE_SIZE)) if is_one and groups else 1
    values = {"groups": groups, "first": (page - 1) * _PAGE_SIZE, "site": site, "cause": cause}
    return last_page(request, page, pages) or screen(request, "dropped", page=page, pages=pages, **values)


@router.get("/api/map")
def read_map(
    served: Serving,
    prefix: Annotated[str, Query(description="A section's. With none, the sections are the sites.")] = "",
    standing: Annotated[Standing | None, Query(description="Which of its pages to give.")] = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> MapPart:
    """A section of a site, with its counts, the sections in it and its pages."""
    return _part(served, served.summaries.fresh("map", SiteMap), prefix, standing, limit, offset)


@router.get("/api/strictness")
def preview_strictness(served: Serving, min_relevance: Threshold = 0.5) -> Preview:
    """What would come in and leave at another threshold. The settings apply one."""
    return _preview(served, served.summaries.fresh("map", SiteMap), min_relevance)


@router.get("/api/dropped")
def read_dropped(
    served: Serving, site: str | None = None, cause: str | None = None, limit: Limit = 3
) -> list[DroppedGroup]:
    """What was left out on a guess, by site and cause, each group with `limit` examples."""
    return served.corpus.dropped(site=site, cause=cause, examples=limit)


@action(router, "/restorations")
def restore(served: Served, asked: Restoration) -> Outcome:
    """Take back what was dropped on a guess, as a job. With `undo`, let the guess be made again."""
    has_group = asked.site is not None or asked.cause is not None
    if not (asked.urls or has_group):
        raise InputError("Nothing was named. Give a page's URL or a site.")
    if asked.undo:
        api.restore(served.folder.path, asked.urls, site=asked.site, cause=asked.cause, undo=True)
        return Outcome("That guess may be made again, for the pages to come.")
    with served.folder.snapshot() as db:  # So that a mistake is told at once.
        records = [find_record(UrlTable(db), url) for url in asked.urls]
        for record in records:
            url_restoration(db, record, undo=False)
        if has_group:
            group_restorations(db, asked.site, asked.cause, undo=False)
    flags = [f"--{name}={value}" for name, value in [("site", asked.site), ("cause", asked.cause)] if value is not None]
    served.jobs.start(
        "restoration", ["restore", served.folder.path.resolve(), *flags, *(record.url for record in records)]
    )
    return Outcome("They are being taken back.", is_told=False)


def _part(
    served: Served, site_map: SiteMap, prefix: str, standing: Standing | None, limit: int, offset: int
) -> MapPart:
    prefix = prefix.encode(errors="replace").decode()
    places = site_map.places_in(prefix, standing)
    with served.folder.snapshot() as db:
        pages = site_map.pages_at(db, places[offset : offset + limit])
    return MapPart(site_map.section(prefix), site_map.sections_in(prefix), len(places), pages)


def _preview(served: Served, site_map: SiteMap, threshold: float) -> Preview:
    entering, leaving = site_map.moved_by(threshold)
    with served.folder.snapshot() as db:
        firsts = [site_map.pages_at(db, places[:_MOVED_SHOWN]) for places in (entering, leaving)]
    return Preview(len(entering), len(leaving), *firsts)


def _way_down(site_map: SiteMap, prefix: str) -> list[str]:
    """The sections that it lies in, from its site on."""
    way = [""]
    while inner := [one.prefix for one in site_map.sections_in(way[-1]) if prefix.startswith(one.prefix)]:
        way += inner[:1]
    return [outer for outer in way[1:] if outer != prefix]


def _size(section: SiteSection) -> int:
    return section.kept + section.left_out
