"""Turns a caller's arguments into an order for one run, with URLs parsed and example files read."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from topicrawl.errors import InputError
from topicrawl.focus.features import page_features
from topicrawl.focus.topic import Example
from topicrawl.pages.classifier.model import model_file
from topicrawl.pages.decoding import decode, is_binary
from topicrawl.pages.page import extract
from topicrawl.text.identification import identify_language
from topicrawl.text.languages import parse_language
from topicrawl.text.words import words
from topicrawl.urls.parsing import looks_like_url, parse_typed


@dataclass(slots=True)
class Order:
    given: dict[str, Any] = field(default_factory=dict)
    """The fields of `Settings` that the caller set."""
    file_examples: list[Example] = field(default_factory=list)
    model: bytes | None = None


def make_order(
    urls: Any, topic: Any, language: Any, examples: Any, counter_examples: Any, model: Any, **options: Any
) -> Order:
    order = Order({name: value for name, value in options.items() if value is not None})
    order.model = None if model is None else model_file(model)
    for name in {"include", "exclude"} & order.given.keys():
        order.given[name] = list(filter(None, _texts(name, order.given[name])))
    lists = {
        "urls": [parse_typed(url) for url in _texts("urls", urls)],
        "topics": [" ".join(text.encode(errors="replace").decode().split()) for text in _texts("topic", topic)],
        "languages": [parse_language(name) for text in _texts("language", language) for name in text.split(",")],
        "examples": [_example(order, text, is_positive=True) for text in _texts("examples", examples)],
        "counter_examples": [
            _example(order, t, is_positive=False) for t in _texts("counter_examples", counter_examples)
        ],
    }
    order.given |= {name: list(dict.fromkeys(values)) for name, values in lists.items() if values}
    return order


def _texts(name: str, value: Any) -> list[str]:
    is_many = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    values = [] if value is None else list(value) if is_many else [value]
    if not all(isinstance(item, str | os.PathLike) for item in values):
        raise InputError(f"{name} takes a string or a list of strings, not {value!r}.")
    return list(map(os.fspath, values))


def _example(order: Order, text: str, *, is_positive: bool) -> str:
    if looks_like_url(text, os.path.lexists(text.partition("/")[0])):
        return parse_typed(text)
    path = Path(text).expanduser()
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the example {text}: {error.strerror}. Give a file or an http(s) URL.") from None
    body = "" if is_binary(content) else decode(content)
    page = extract(body) if body.lstrip().startswith("<") else None
    body_words = words(page.text if page else body)
    if not body_words:
        raise InputError(f"The example {text} has no text that can be read. Give an HTML or plain text file.")
    order.file_examples.append(
        Example.of(
            page_features(page.title if page else "", body_words, identify_language(page.text if page else body)),
            is_positive=is_positive,
        )
    )
    return f"file:{hashlib.sha256(content).hexdigest()}"
