"""Reads a crawl's options from a TOML file, and its start URLs from a list."""

import difflib
import re
import tomllib
import warnings
from pathlib import Path
from typing import Any

from topicrawl.engine.settings import Settings, check_options
from topicrawl.errors import InputError, InputWarning
from topicrawl.inputs.text import read_text
from topicrawl.inputs.url_lists import urls_in
from topicrawl.urls.parsing import without_password

_FLAGS = "discover sitemaps url_rules allow_private retry_failed".split()
_NUMBERS = (
    "max_pages max_depth max_pages_per_host workers delay max_time timeout patience min_relevance min_harvest".split()
)
_TEXTS = "scope focus render user_agent wiki searxng multilingual proxy auth cluster".split()
_PATHS = "out taxonomy model cookies ca_file".split()
_LISTS = "urls topic node language include exclude headers examples counter_examples seeds rules".split()
_OTHER_NAMES = {"url": "urls", "topics": "topic", "header": "headers", "example": "examples", "languages": "language"}
_OTHER_NAMES |= {"counter_example": "counter_examples", "nodes": "node"}
_MOST_BAD_LINES = 20


def read_settings_file(path: Path) -> dict[str, Any]:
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
    named = "".join(f"\n  line {number}: {without_password(line)[:80]!r}" for number, line in bad[:_MOST_BAD_LINES])
    named += f"\n  and lines {', '.join(str(n) for n, _ in bad[_MOST_BAD_LINES:])}" * (len(bad) > _MOST_BAD_LINES)
    if not urls:
        raise InputError(f"{path} has no URL. Give a file with one on each line.{named}")
    if bad:
        warnings.warn(InputWarning(f"{path}: these have no http or https URL, and are left out:{named}"), stacklevel=1)
    return urls


def _checked(name: str, value: Any, home: Path) -> Any:
    if name == "headers" and isinstance(value, dict):
        value = [f"{header}: {own}" for header, own in value.items()]
    if name in _FLAGS:
        _expect(isinstance(value, bool), name, "true or false, without quotes")
    elif name in _NUMBERS:
        _expect(type(value) in (int, float), name, "a number, without quotes")
    elif name in _LISTS:
        value = value if isinstance(value, list) else [value]
        _expect(all(isinstance(own, str) for own in value), name, "a text in quotes, or a list of them")
    elif name in _TEXTS or name in _PATHS:
        _expect(isinstance(value, str), name, "a text in quotes")
    else:
        close = difflib.get_close_matches(name, [*_FLAGS, *_NUMBERS, *_TEXTS, *_PATHS, *_LISTS], 1)
        remedy = (
            f"Did you mean {close[0]}?" if close else "Use the names of `topicrawl crawl --help`, under no heading."
        )
        raise InputError(f"there is no setting {name}. {remedy}")
    if name in (*_NUMBERS, "scope", "focus", "render", "user_agent", "include", "exclude"):
        check_options(Settings(**{name: value}))
    if name in ("examples", "counter_examples"):
        return [_placed(own, home) if "://" not in own and (home / own).exists() else own for own in value]
    if name in ("seeds", "rules"):
        return [_placed(own, home) for own in value]
    return _placed(value, home) if name in _PATHS and value else value


def _placed(text: str, home: Path) -> str:
    return str((home / Path(text).expanduser()).absolute())


def _expect(is_so: bool, name: str, what: str) -> None:
    if not is_so:
        raise InputError(f"{name} must be {what}.")
