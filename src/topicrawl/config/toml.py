"""Reads a crawl's options from a TOML file, and its start URLs from a list."""

import difflib
import re
import tomllib
import warnings
from pathlib import Path
from typing import Any

from topicrawl.config.schema import PLUGINS, Options, check_options
from topicrawl.errors import InputError, InputWarning
from topicrawl.inputs.text import read_text
from topicrawl.inputs.url_lists import urls_in
from topicrawl.plugins.loading import anchored
from topicrawl.urls.parsing import without_password

_PATHS = ("out", "taxonomy", "model", "cookies", "ca_file")
_ONLY_IN_PYTHON = ("on_progress", "config")
_OTHER_NAMES = {"url": "urls", "topics": "topic", "header": "headers", "example": "examples", "languages": "language"}
_OTHER_NAMES |= {"counter_example": "counter_examples", "nodes": "node", "not_topics": "not_topic", "reader": "readers"}
_OTHER_NAMES |= {"site": "sites"}
_MAX_BAD_LINES = 20


def read_toml(path: Path) -> dict[str, Any]:
    """As the keywords of `crawl`. Paths in the file are taken from its own folder."""
    text = read_text(path).replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        remedy = "Write name = value, with straight quotes around text, and single ones around a path with backslashes."
        raise InputError(f"{path} is not valid TOML: {error}. {remedy}") from None
    for heading in "crawl", "topicrawl":
        table |= table.pop(heading) if isinstance(table.get(heading), dict) else {}
    found = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        name = _OTHER_NAMES.get(name, name)
        try:
            if name in found:
                raise InputError(f"{key} is set twice. Leave out one of the two.")
            found[name] = _checked(name, value, path.expanduser().parent)
        except InputError as error:
            at = re.search(rf"""(?m)^[ \t\["']*{re.escape(key)}["' \t]*[=\].]""", text)
            raise InputError(f"{path}, line {text.count(chr(10), 0, at.start() if at else 0) + 1}: {error}") from None
    return found


def read_seeds(path: Path) -> list[str]:
    """Lines that have no URL are left out, and named in a warning."""
    urls, bad = urls_in(path)
    named = "".join(f"\n  line {number}: {without_password(line)[:80]!r}" for number, line in bad[:_MAX_BAD_LINES])
    if len(bad) > _MAX_BAD_LINES:
        named += f"\n  and lines {', '.join(str(number) for number, _ in bad[_MAX_BAD_LINES:])}"
    if not urls:
        raise InputError(f"{path} has no URL. Give a file with one on each line.{named}")
    if bad:
        warnings.warn(InputWarning(f"{path}: these have no http or https URL, and are left out:{named}"), stacklevel=1)
    return urls


def _checked(name: str, value: Any, home: Path) -> Any:
    known = [option for option in Options.model_fields if option not in _ONLY_IN_PYTHON]
    if name not in known:
        close = difflib.get_close_matches(name, known, 1)
        remedy = (
            f"Did you mean {close[0]}?" if close else "Use the names of `topicrawl crawl --help`, under no heading."
        )
        raise InputError(f"there is no setting {name}. {remedy}")
    value = check_options({name: value})[name]
    if name in ("examples", "counter_examples"):
        return [_placed(text, home) if "://" not in text and (home / text).exists() else text for text in value]
    if name in ("seeds", "rules"):
        return [_placed(text, home) for text in value]
    if name == "readers":
        return {media_type: anchored(text, home) for media_type, text in value.items()}
    if name in PLUGINS:
        return anchored(value, home)
    return _placed(value, home) if name in _PATHS and value else value


def _placed(text: str, home: Path) -> str:
    return str((home / Path(text).expanduser()).absolute())
