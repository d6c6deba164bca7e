"""Turns a caller's arguments into an order for one run, with URLs parsed and example files read."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from topicrawl.engine.documents import read_document, read_taxonomy
from topicrawl.errors import InputError
from topicrawl.focus.bridge import DEFAULT_MODEL
from topicrawl.focus.examples import Example
from topicrawl.focus.outline import Node
from topicrawl.focus.taxonomy import Taxonomy, built_in_taxonomy, described
from topicrawl.pages.classifier.model import model_file
from topicrawl.text.languages import parse_language
from topicrawl.urls.parsing import looks_like_url, parse_typed
from topicrawl.urls.rules.files import read_rules
from topicrawl.urls.rules.sites import Sites

_LISTED = ("topic", "node", "language", "examples", "counter_examples")


@dataclass(slots=True)
class Order:
    given: dict[str, Any] = field(default_factory=dict)
    """The fields of `Settings` that the caller set."""
    file_examples: list[Example] = field(default_factory=list)
    model: bytes | None = None
    rules: list[Sites] = field(default_factory=list)
    """URL rules, from files."""
    outline: list[Node] = field(default_factory=list)
    """The user's own taxonomy."""
    wiki: str | None = None
    searxng: str | None = None
    """The providers to discover start pages with."""


def make_order(urls: Any, **options: Any) -> Order:
    order = Order()
    _take_providers(order, *(options.pop(name, None) for name in ("discover", "wiki", "searxng")))
    if (model := options.pop("model", None)) is not None:
        order.model = model_file(model)
    order.rules = list(map(read_rules, _texts("rules", options.pop("rules", None))))
    for path in _texts("taxonomy", options.pop("taxonomy", None)):
        order.outline = read_taxonomy(Path(path).expanduser())
        order.given["taxonomy"] = hashlib.sha256(repr(order.outline).encode()).hexdigest()
    texts = {name: _texts(name, options.pop(name, None)) for name in _LISTED}
    taxonomy = Taxonomy(order.outline, described) if order.outline else built_in_taxonomy()
    lists = {
        "urls": [parse_typed(url) for url in _texts("urls", urls)],
        "topics": [" ".join(text.encode(errors="replace").decode().split()) for text in texts["topic"]],
        "nodes": [taxonomy.find(name).path for name in texts["node"]],
        "languages": [parse_language(name) for text in texts["language"] for name in text.split(",")],
        "examples": [_example(order, text, is_positive=True) for text in texts["examples"]],
        "counter_examples": [_example(order, text, is_positive=False) for text in texts["counter_examples"]],
    }
    order.given |= {name: value for name, value in options.items() if value is not None}
    for name in {"include", "exclude"} & order.given.keys():
        order.given[name] = list(filter(None, _texts(name, order.given[name])))
    for model in _texts("multilingual", order.given.get("multilingual")):
        order.given["multilingual"] = (
            str(Path(model).resolve()) if Path(model).is_dir() else DEFAULT_MODEL if model == "on" else model
        )
    order.given |= {name: list(dict.fromkeys(values)) for name, values in lists.items() if values}
    return order


def _take_providers(order: Order, discover: Any, wiki: Any, searxng: Any) -> None:
    if bool(discover) != bool(wiki or searxng):
        raise InputError("--discover goes with a search provider, as in: --discover --wiki https://en.wikipedia.org")
    order.wiki, order.searxng = (url and parse_typed(url) for url in (wiki, searxng))


def _texts(name: str, value: Any) -> list[str]:
    is_many = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    values = [] if value is None else list(value) if is_many else [value]
    if not all(isinstance(item, str | os.PathLike) for item in values):
        raise InputError(f"{name} takes a string or a list of strings, not {value!r}.")
    return list(map(os.fspath, values))


def _example(order: Order, text: str, *, is_positive: bool) -> str:
    if looks_like_url(text, os.path.lexists(text.partition("/")[0])):
        return parse_typed(text)
    content, features = read_document(Path(text).expanduser())
    if features is None:
        raise InputError(f"The example {text} has no text that can be read. Give an HTML or plain text file.")
    order.file_examples.append(Example.of(features, is_positive=is_positive))
    return f"file:{hashlib.sha256(content).hexdigest()}"
