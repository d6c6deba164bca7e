"""Turns a caller's arguments into the configuration of one run, with URLs parsed and files read."""

import asyncio
import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from topicrawl.config.connection import fetch_options
from topicrawl.config.plugins import Plugins, load_plugins
from topicrawl.config.schema import PLUGINS, check_options
from topicrawl.config.secrets import Secrets, credentials_of
from topicrawl.config.settings import Settings, merge
from topicrawl.config.toml import read_seeds, read_toml
from topicrawl.config.topic_files import read_document, read_taxonomy
from topicrawl.errors import InputError, MissingExtraError
from topicrawl.focus.examples import Example
from topicrawl.focus.features import described
from topicrawl.focus.multilingual import DEFAULT_MODEL
from topicrawl.focus.outline import Node
from topicrawl.focus.taxonomy import Taxonomy, built_in_taxonomy
from topicrawl.inputs.arguments import looks_like_url
from topicrawl.net.browser import has_extra
from topicrawl.net.identity import Credentials
from topicrawl.net.options import FetchOptions
from topicrawl.pages.classifier.model import model_file
from topicrawl.plugins.calls import Plugin
from topicrawl.text.languages import parse_language
from topicrawl.urls.parsing import parse_typed
from topicrawl.urls.rules.files import read_rules
from topicrawl.urls.rules.sites import Sites

_FLAG_OF_SECRET = {"auth": "--auth", "headers": "--header", "proxy": "--proxy"}
_READ_EACH_RUN = ("config", "cookies", "ca_file")
_WORKED_OUT = ("urls", "examples", "counter_examples", "taxonomy", "wiki", *_FLAG_OF_SECRET, *_READ_EACH_RUN)
_AS_GIVEN = {setting.name for setting in fields(Settings)} - {*_WORKED_OUT}


@dataclass(frozen=True, slots=True)
class Connection:
    options: FetchOptions
    credentials: Credentials


@dataclass(slots=True)
class RunConfig:
    given: dict[str, Any] = field(default_factory=dict)
    """The fields of `Settings` that the caller set."""
    out: str | None = None
    file_examples: list[Example] = field(default_factory=list)
    model: bytes | None = None
    rules: list[Sites] = field(default_factory=list)
    """URL rules, from files."""
    outline: list[Node] = field(default_factory=list)
    """The user's own taxonomy."""
    wiki: str | None = None
    searxng: str | None = None
    """The providers to discover start pages with."""
    secrets: Secrets = field(default_factory=Secrets)
    mentioned: set[str] = field(default_factory=set)
    """The options for secrets that were given, if only as "", which does without."""
    plugins: Plugins = field(default_factory=Plugins)
    on_progress: Plugin | None = None
    cluster: Any = None
    shards: int | None = None
    named_plugins: dict[str, Any] = field(default_factory=dict)
    """As they were given, for shards to load for themselves."""
    retry_failed: bool = False

    def merge(self, before: Settings | None, needed_plugins: tuple[str, ...]) -> Settings:
        """With the settings that the crawl has had."""
        labels = self.plugins.merged_labels(before.plugins if before else {}, needed_plugins)
        return merge(before, self.given | {"plugins": labels})

    def merge_for_fetching(self, before: Settings | None) -> tuple[Settings, Connection]:
        if before:
            self._recall_secrets(before)
        settings = replace(self.merge(before, PLUGINS), secrets=sorted(self.secrets.options))
        if settings.render in ("auto", "always") and not has_extra():
            raise MissingExtraError("--render", "render")
        options = replace(fetch_options(settings, self.secrets.proxy), custom_types=frozenset(self.plugins.readers))
        return settings, Connection(options, credentials_of(settings, self.secrets))

    def _recall_secrets(self, before: Settings) -> None:
        """Secrets that a crawl has had must come again, or it would spend its links on refusals."""
        needed = set(before.secrets) - self.mentioned
        if needed and before.config and Path(before.config).is_file():
            stored = read_toml(Path(before.config))
            _take_secrets(self, {name: stored[name] for name in needed & stored.keys()})
            for url in stored.get("urls", []) if "auth" in needed else ():
                self.secrets.take_url(url)
        if missing := [_FLAG_OF_SECRET[name] for name in sorted(needed - self.secrets.options)]:
            raise InputError(
                f"This crawl has used {' and '.join(missing)}, and secrets are not stored. Give that again, or "
                f'{missing[0]} "" to do without. Those in a --config file are read again by themselves.'
            )


def make_run_config(
    given: Mapping[str, object], loop: asyncio.AbstractEventLoop | None = None, outline: Sequence[Node] = ()
) -> RunConfig:
    """`given` are options of the schema. `loop` is the caller's, for async plug-ins."""
    options = check_options(given)
    if not options.get("urls"):
        options.pop("urls", None)
    if path := options.get("config"):
        options = read_toml(Path(path)) | options
    config = RunConfig({name: options[name] for name in options.keys() & _AS_GIVEN}, options.get("out"))
    config.retry_failed = options.get("retry_failed", False)
    config.cluster = options.get("cluster")
    config.shards = options.get("shards")
    config.named_plugins = {name: options[name] for name in options.keys() & PLUGINS}
    if options.get("max_time") == math.inf:
        config.given["max_time"] = None
    _take_providers(config, options)
    _take_secrets(config, options)
    _take_files(config, options)
    _take_lists(config, options, config.outline or outline)
    config.plugins = load_plugins(options, loop)
    if callable(on_progress := options.get("on_progress")):
        config.on_progress = Plugin("on_progress", on_progress)
    if config.plugins.fetcher and config.cluster is not None:
        raise InputError("Your own fetcher runs on this machine only. Leave out --fetcher or --cluster.")
    return config


def _take_lists(config: RunConfig, options: Mapping[str, Any], outline: Sequence[Node]) -> None:
    seeds = [url for path in options.get("seeds", []) for url in read_seeds(Path(path))]
    taxonomy = Taxonomy(outline, described) if outline else built_in_taxonomy()
    lists = {
        "urls": [parse_typed(config.secrets.take_url(url)) for url in [*options.get("urls", []), *seeds]],
        "discovered": list(map(parse_typed, options.get("suggested", []))),
        "topics": list(map(_description, options.get("topic", []))),
        "not_topics": list(map(_description, options.get("not_topic", []))),
        "nodes": [taxonomy.find(name).path for name in options.get("node", [])],
        "languages": [parse_language(name) for text in options.get("language", []) for name in text.split(",")],
        "examples": [_example(config, text, is_positive=True) for text in options.get("examples", [])],
        "counter_examples": [_example(config, text, is_positive=False) for text in options.get("counter_examples", [])],
    }
    config.given |= {name: list(dict.fromkeys(values)) for name, values in lists.items() if values}


def _description(typed: str) -> str:
    return " ".join(typed.encode(errors="replace").decode().split())


def _take_files(config: RunConfig, options: Mapping[str, Any]) -> None:
    if "model" in options:
        config.model = model_file(options["model"])
    config.rules = list(map(read_rules, options.get("rules", [])))
    if "taxonomy" in options:
        config.outline = read_taxonomy(Path(options["taxonomy"]).expanduser())
        config.given["taxonomy"] = hashlib.sha256(repr(config.outline).encode()).hexdigest()
    for name in options.keys() & _READ_EACH_RUN:
        config.given[name] = str(Path(options[name]).expanduser().absolute()) if options[name] else None
    if model := options.get("multilingual"):
        named = DEFAULT_MODEL if model == "on" else model
        config.given["multilingual"] = str(Path(model).resolve()) if Path(model).is_dir() else named


def _take_secrets(config: RunConfig, options: Mapping[str, Any]) -> None:
    config.mentioned |= options.keys() & _FLAG_OF_SECRET.keys()
    if auth := options.get("auth"):
        config.secrets.take_auth(auth)
    if "headers" in options:
        harmless = [config.secrets.take_header(line) for line in options["headers"] if line]
        config.given["headers"] = [line for line in harmless if line]
    if "proxy" in options:
        config.given["proxy"] = config.secrets.take_proxy(options["proxy"]) if options["proxy"] else None


def _take_providers(config: RunConfig, options: Mapping[str, Any]) -> None:
    wiki, searxng = options.get("wiki"), options.get("searxng")
    if bool(options.get("discover")) != bool(wiki or searxng):
        raise InputError("--discover goes with a search provider, as in: --discover --wiki https://en.wikipedia.org")
    config.wiki = wiki and parse_typed(config.secrets.take_url(wiki))
    config.searxng = searxng and parse_typed(config.secrets.take_url(searxng))


def _example(config: RunConfig, text: str, *, is_positive: bool) -> str:
    if looks_like_url(text):
        return parse_typed(config.secrets.take_url(text))
    content, features = read_document(Path(text).expanduser())
    if features is None:
        raise InputError(f"The example {text} has no text that can be read. Give an HTML, PDF, office or text file.")
    config.file_examples.append(Example.of(features, is_positive=is_positive))
    return f"file:{hashlib.sha256(content).hexdigest()}"
