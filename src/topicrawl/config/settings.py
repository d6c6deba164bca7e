"""A crawl's settings: their defaults, and how a later command may change them."""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from topicrawl.errors import FolderError, InputError, MissingExtraError
from topicrawl.focus import multilingual
from topicrawl.focus.modes import Focus
from topicrawl.net.robots import product_token
from topicrawl.pages.selectors import Selectors, SiteSelectors
from topicrawl.store.state import CrawlState
from topicrawl.text.words import words
from topicrawl.urls.scope import ScopeName
from topicrawl.version import VERSION

RenderMode = Literal["auto", "always", "never"]
Dedup = Literal["near", "exact", "none"]
DEFINING = ("topics", "nodes", "examples", "counter_examples")
_TOPIC_FIELDS = (*DEFINING, "not_topics")
_FIXED = ("taxonomy", "multilingual")
_ADMITTING = """urls discovered max_depth max_pages_per_host scope include exclude focus sitemaps url_rules dedup
    user_agent allow_private""".split()


@dataclass(frozen=True, slots=True)
class Settings:
    """What a crawl keeps between runs. An example is a URL, or `file:` and the hash of a file's content."""

    urls: list[str] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    not_topics: list[str] = field(default_factory=list)
    nodes: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    counter_examples: list[str] = field(default_factory=list)
    languages: list[str] = field(default_factory=list)
    taxonomy: str | None = None
    """The hash of the user's own."""
    multilingual: str | None = None
    discovered: list[str] = field(default_factory=list)
    """Start pages from a search provider, or suggested ones. They are not trusted to be on any address."""
    wiki: str | None = None
    min_relevance: float = 0.4
    """Under a half, since a missed page costs a corpus as much as a stray one, and F1 is best there."""
    content: list[str] = field(default_factory=list)
    drop: list[str] = field(default_factory=list)
    sites: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """By a site's name, its `content` and its `drop`."""
    min_harvest: float = 0.0
    max_pages: int = 1000
    max_depth: int | None = None
    max_time: float | None = None
    max_pages_per_host: int | None = None
    scope: ScopeName = "site"
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    focus: Focus = "learned"
    sitemaps: bool = True
    url_rules: bool = True
    dedup: Dedup = "near"
    delay: float = 1.0
    user_agent: str = f"topicrawl/{VERSION} (focused crawler)"
    allow_private: bool = False
    workers: int | None = None
    timeout: float = 60.0
    patience: float = 240.0
    render: RenderMode | None = None
    """None is "auto" if there is a browser, and else "never"."""
    proxy: str | None = None
    headers: list[str] = field(default_factory=list)
    """Like the proxy, only if they are no secret."""
    secrets: list[str] = field(default_factory=list)
    """The options that have given secrets."""
    cookies: str | None = None
    ca_file: str | None = None
    config: str | None = None
    is_imported: bool = False
    """Such a crawl needs no start URL."""
    plugins: dict[str, str] = field(default_factory=dict)
    """For each option that has given the user's own code, what that was called. It is never loaded from here."""

    @property
    def example_urls(self) -> list[str]:
        return [example for example in self.examples if not example.startswith("file:")]

    @property
    def counter_example_urls(self) -> list[str]:
        return [example for example in self.counter_examples if not example.startswith("file:")]

    @property
    def start_urls(self) -> list[str]:
        """What the scope is drawn around."""
        return [*(self.urls or self.example_urls), *self.discovered]

    @property
    def has_topic(self) -> bool:
        return bool(self.topics or self.nodes or self.examples)

    @property
    def agent(self) -> str:
        return product_token(self.user_agent)

    @property
    def selectors(self) -> SiteSelectors:
        sites = {name: Selectors(tuple(site["content"]), tuple(site["drop"])) for name, site in self.sites.items()}
        return SiteSelectors(Selectors(tuple(self.content), tuple(self.drop)), sites)

    def describe_topic(self) -> str:
        parts = [f'"{text}"' for text in self.topics] + self.nodes
        for name, count in ("example", len(self.examples)), ("counter-example", len(self.counter_examples)):
            parts += [f"{count} {name}{'s' * (count > 1)}"] if count else []
        if "judge" in self.plugins:
            parts.insert(0, f"what your judge {self.plugins['judge']} keeps")
        where = f", in {' or '.join(self.languages)}" if self.languages else ""
        without = "".join(f', but not "{text}"' for text in self.not_topics)
        return (" and ".join(parts) or "none (every page is kept)") + without + where

    def admits_as(self, other: "Settings") -> bool:
        """Whether both let in the same links and rank them alike."""
        return all(getattr(self, name) == getattr(other, name) for name in _ADMITTING)


def stored_settings(db: sqlite3.Connection) -> Settings:
    stored = CrawlState(db).settings
    if unknown := stored.keys() - Settings.__dataclass_fields__.keys():
        raise FolderError(f"The crawl has the setting {min(unknown)}, which is of a later topicrawl. Upgrade it.")
    return Settings(**stored)


def merge(stored: Settings | None, given: Mapping[str, Any]) -> Settings:
    """What was given, over what the crawl had before, over the defaults. Start URLs add up; the topic cannot change."""
    settings = replace(stored or Settings(), **given)
    if stored is not None:
        asked = Settings(**{name: given.get(name, []) for name in _TOPIC_FIELDS})
        compared = [*(DEFINING if given.keys() & DEFINING else ()), *given.keys() & {"not_topics"}]
        if any(set(getattr(asked, name)) != set(getattr(stored, name)) for name in compared):
            raise InputError(
                f"This folder holds a crawl with a different topic: {stored.describe_topic()}. Nothing was changed. "
                "Give it the new one with `topicrawl rejudge DIR --topic ...`, use another --out, or leave the topic "
                "out to continue this crawl."
            )
        if set(settings.languages) != set(stored.languages):
            raise InputError(
                f"This folder's crawl keeps {', '.join(stored.languages) or 'every language'}. Nothing was changed. "
                "Use another --out, or leave --language out to continue this crawl."
            )
        for name in _FIXED:
            if getattr(settings, name) != getattr(stored, name):
                raise InputError(
                    f"This folder's crawl began with another {flag_of(name)}. Nothing was changed. Use another --out."
                )
        urls = (
            list(dict.fromkeys([*(stored.urls or stored.example_urls), *given["urls"]]))
            if "urls" in given
            else stored.urls
        )
        discovered = list(dict.fromkeys([*stored.discovered, *settings.discovered]))
        settings = replace(
            settings, urls=urls, discovered=discovered, **{name: getattr(stored, name) for name in _TOPIC_FIELDS}
        )
    _check_topic(settings)
    return with_checked_model(settings)


def with_new_topic(stored: Settings, given: Mapping[str, Any]) -> Settings:
    """Descriptions, nodes or examples take the place of all that defined the topic. The start pages stay."""
    if "judge" in stored.plugins and given.keys() - {"min_relevance"}:
        raise InputError(
            "Your own judge decides what this crawl keeps. Change that, and apply it with `topicrawl reread`."
        )
    if given.keys() & DEFINING:
        cleared: dict[str, Any] = {name: [] for name in _TOPIC_FIELDS}
        stored = replace(stored, urls=stored.urls or stored.example_urls, **cleared)
    settings = replace(stored, **given)
    _check_topic(settings)
    return with_checked_model(settings)


def with_checked_model(settings: Settings) -> Settings:
    """A sentence model is used only if it is asked for."""
    if settings.multilingual not in (None, "off") and not multilingual.is_installed():
        raise MissingExtraError("--multilingual", "multilingual")
    return replace(settings, multilingual=settings.multilingual or "off")


def _check_topic(settings: Settings) -> None:
    if not (settings.start_urls or settings.is_imported):
        raise InputError("There is no page to start from. Give a URL, an --example that is a URL, or --discover.")
    if settings.not_topics and not settings.has_topic:
        raise InputError("--not-topic needs something to leave it out of. Add a --topic, a --node or an --example.")
    for text in [*settings.topics, *settings.not_topics]:
        if not words(text):
            raise InputError(f"The topic {text!r} has no words. Describe it, or leave --topic out to keep every page.")
    if settings.counter_examples and not settings.has_topic:
        raise InputError("A counter-example needs something to counter. Add a --topic or an --example.")
    if set(settings.counter_examples) & {*settings.examples, *settings.urls}:
        raise InputError("A counter-example is also given as an example or a start page. Leave out one of the two.")


def flag_of(option: str) -> str:
    return "--" + option.replace("_", "-")
