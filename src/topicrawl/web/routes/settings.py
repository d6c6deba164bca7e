"""Seeing and changing a crawl's settings, with no fetching."""

from dataclasses import dataclass

from fastapi import APIRouter, Request, Response
from pydantic import Field

from topicrawl.config.settings import Settings
from topicrawl.hosting.restarts import earlier_of
from topicrawl.hosting.tasks import changed_fields
from topicrawl.urls.scope import ScopeName
from topicrawl.web.actions import Asked, Outcome, action
from topicrawl.web.screens import screen
from topicrawl.web.served import Served, Serving

router = APIRouter(tags=["Crawl"])


class SettingsChange(Asked):
    """What is left out stays as it is. A list takes the place of the present one, and an empty list clears it."""

    topic: list[str] | None = None
    not_topic: list[str] | None = None
    urls: list[str] | None = None
    scope: ScopeName | None = None
    include: list[str] | None = None
    exclude: list[str] | None = None
    language: list[str] | None = None
    delay: float | None = None
    max_pages: int | None = Field(None, le=2**53)
    min_relevance: float | None = None


@dataclass(frozen=True, slots=True)
class CrawlSettings:
    topic: list[str]
    not_topic: list[str]
    urls: list[str]
    scope: ScopeName
    include: list[str]
    exclude: list[str]
    language: list[str]
    delay: float
    max_pages: int
    min_relevance: float


@router.get("/settings", include_in_schema=False)
def settings_screen(request: Request, served: Serving) -> Response:
    has_earlier = earlier_of(served.folder).has_crawl()
    return screen(request, "settings", shown=read_settings(served), settings=_stored(served), has_earlier=has_earlier)


@router.get("/api/settings")
def read_settings(served: Serving) -> CrawlSettings:
    """Those that can be changed here."""
    stored = _stored(served)
    as_named = {
        name: getattr(stored, name) for name in ("scope", "include", "exclude", "delay", "max_pages", "min_relevance")
    }
    urls = [*stored.urls, *stored.discovered]
    return CrawlSettings(stored.topics, stored.not_topics, urls, language=stored.languages, **as_named)


@action(router, "/settings")
def change_settings(served: Served, asked: SettingsChange) -> Outcome:
    """Change them, as a job. A new topic, language or threshold judges the pages anew. The rest is for later runs."""
    if not (changed := changed_fields(_stored(served), asked.model_dump(exclude_none=True))):
        return Outcome("Nothing was changed.")
    served.jobs.start_task("settings", changed)
    return Outcome("The settings are being applied.", is_told=False)


def _stored(served: Served) -> Settings:
    served.corpus.status()  # It says if there is no crawl.
    settings = served.settings()
    assert settings
    return settings
