"""Turns a caller's arguments into an order for one run, with URLs parsed and files read."""

import hashlib
import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from topicrawl.engine.connection import fetch_options
from topicrawl.engine.documents import read_document, read_taxonomy
from topicrawl.engine.secrets import Secrets, credentials_of
from topicrawl.engine.settings import Settings, settle
from topicrawl.engine.settings_file import read_seeds, read_settings_file
from topicrawl.errors import InputError, MissingExtraError
from topicrawl.focus.bridge import DEFAULT_MODEL
from topicrawl.focus.examples import Example
from topicrawl.focus.outline import Node
from topicrawl.focus.taxonomy import Taxonomy, built_in_taxonomy, described
from topicrawl.inputs.arguments import looks_like_url
from topicrawl.net.browser import has_extra
from topicrawl.net.identity import Credentials
from topicrawl.net.options import FetchOptions
from topicrawl.pages.classifier.model import model_file
from topicrawl.text.languages import parse_language
from topicrawl.urls.parsing import parse_typed
from topicrawl.urls.rules.files import read_rules
from topicrawl.urls.rules.sites import Sites

_LISTED = ("topic", "node", "language", "examples", "counter_examples")
_FLAG_OF_SECRET = {"auth": "--auth", "headers": "--header", "proxy": "--proxy"}


@dataclass(slots=True)
class Order:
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
    cluster: Any = None
    retry_failed: bool = False
    is_import: bool = False
    is_refresh: bool = False
    refresh_pages: int | None = None

    def settled(self, before: Settings | None) -> tuple[Settings, FetchOptions, Credentials]:
        """Secrets that a crawl has had must come again, or it would spend its links on refusals."""
        needed = set(before.secrets if before and not self.is_import else ()) - self.mentioned
        if before and needed and before.config and Path(before.config).is_file():
            stored = read_settings_file(Path(before.config))
            _take_secrets(self, {name: stored.get(name) for name in needed})
            for url in stored.get("urls", []) if "auth" in needed else ():
                self.secrets.take_url(url)
        if missing := [_FLAG_OF_SECRET[name] for name in sorted(needed - self.secrets.options)]:
            raise InputError(
                f"This crawl has used {' and '.join(missing)}, and secrets are not stored. Give that again, or "
                f'{missing[0]} "" to do without. A --config file is read again by itself.'
            )
        own = {"is_imported": True} if self.is_import else {"secrets": sorted(self.secrets.options)}
        settings = settle(before, self.given | own)
        if settings.render in ("auto", "always") and not (self.is_import or has_extra()):
            raise MissingExtraError("--render", "render")
        return settings, fetch_options(settings, self.secrets.proxy), credentials_of(settings, self.secrets)


def make_order(urls: Any, **options: Any) -> Order:
    order, options = Order(), {name: value for name, value in options.items() if value is not None}
    for path in _texts("config", options.get("config")):
        stored = read_settings_file(Path(path))
        urls = _texts("urls", urls) or stored.get("urls", [])
        options = {name: value for name, value in stored.items() if name != "urls"} | options
    order.out = next(iter(_texts("out", options.pop("out", None))), None)
    order.retry_failed, order.cluster = bool(options.pop("retry_failed", False)), options.pop("cluster", None)
    _take_providers(order, *(options.pop(name, None) for name in ("discover", "wiki", "searxng")))
    _take_secrets(order, {name: options.pop(name, None) for name in _FLAG_OF_SECRET})
    _take_files(order, options)
    seeds = [url for path in _texts("seeds", options.pop("seeds", None)) for url in read_seeds(Path(path))]
    texts = {name: _texts(name, options.pop(name, None)) for name in _LISTED}
    taxonomy = Taxonomy(order.outline, described) if order.outline else built_in_taxonomy()
    lists = {
        "urls": [parse_typed(order.secrets.take_url(url)) for url in [*_texts("urls", urls), *seeds]],
        "topics": [" ".join(text.encode(errors="replace").decode().split()) for text in texts["topic"]],
        "nodes": [taxonomy.find(name).path for name in texts["node"]],
        "languages": [parse_language(name) for text in texts["language"] for name in text.split(",")],
        "examples": [_example(order, text, is_positive=True) for text in texts["examples"]],
        "counter_examples": [_example(order, text, is_positive=False) for text in texts["counter_examples"]],
    }
    order.given |= options | ({"max_time": None} if options.get("max_time") == math.inf else {})
    for name in {"include", "exclude"} & order.given.keys():
        order.given[name] = list(filter(None, _texts(name, order.given[name])))
    for model in _texts("multilingual", order.given.get("multilingual")):
        order.given["multilingual"] = (
            str(Path(model).resolve()) if Path(model).is_dir() else DEFAULT_MODEL if model == "on" else model
        )
    order.given |= {name: list(dict.fromkeys(values)) for name, values in lists.items() if values}
    return order


def _take_files(order: Order, options: dict[str, Any]) -> None:
    if (model := options.pop("model", None)) is not None:
        order.model = model_file(model)
    order.rules = list(map(read_rules, _texts("rules", options.pop("rules", None))))
    for path in _texts("taxonomy", options.pop("taxonomy", None)):
        order.outline = read_taxonomy(Path(path).expanduser())
        order.given["taxonomy"] = hashlib.sha256(repr(order.outline).encode()).hexdigest()
    for name in "config", "cookies", "ca_file":  # These are read again in each run.
        for path in _texts(name, options.pop(name, None)):
            order.given[name] = str(Path(path).expanduser().absolute()) if path else None


def _take_secrets(order: Order, given: dict[str, Any]) -> None:
    order.mentioned |= {name for name, value in given.items() if value is not None}
    for text in filter(None, _texts("auth", given.get("auth"))):
        order.secrets.take_auth(text)
    if (headers := given.get("headers")) is not None:
        lines = [f"{name}: {value}" for name, value in headers.items()] if isinstance(headers, dict) else headers
        order.given["headers"] = list(
            filter(None, map(order.secrets.take_header, filter(None, _texts("headers", lines))))
        )
    for text in _texts("proxy", given.get("proxy")):
        order.given["proxy"] = order.secrets.take_proxy(text) if text else None


def _take_providers(order: Order, discover: Any, wiki: Any, searxng: Any) -> None:
    if bool(discover) != bool(wiki or searxng):
        raise InputError("--discover goes with a search provider, as in: --discover --wiki https://en.wikipedia.org")
    order.wiki, order.searxng = (url and parse_typed(url) for url in (wiki, searxng))


def _texts(name: str, value: Any) -> list[str]:
    is_many = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    values = [] if value is None else list(value) if is_many else [value]
    if wrong := [item for item in values if not isinstance(item, str | os.PathLike)]:
        raise InputError(f"{name} takes a string or a list of strings, not {type(wrong[0]).__name__}.")
    return list(map(os.fspath, values))


def _example(order: Order, text: str, *, is_positive: bool) -> str:
    if looks_like_url(text):
        return parse_typed(order.secrets.take_url(text))
    content, features = read_document(Path(text).expanduser())
    if features is None:
        raise InputError(f"The example {text} has no text that can be read. Give an HTML, PDF or plain text file.")
    order.file_examples.append(Example.of(features, is_positive=is_positive))
    return f"file:{hashlib.sha256(content).hexdigest()}"
