"""The user's own code for one run, and the check that a crawl goes on with all that it has had."""

import asyncio
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from topicrawl.config.schema import PLUGINS
from topicrawl.config.settings import flag_of
from topicrawl.errors import InputError
from topicrawl.plugins.calls import Plugin
from topicrawl.plugins.loading import load_function

_CALLED_IN_THE_LOOP = ("url_filter", "link_scorer")


@dataclass(slots=True)
class Plugins:
    url_filter: Plugin | None = None
    link_scorer: Plugin | None = None
    judge: Plugin | None = None
    readers: dict[str, Plugin] = field(default_factory=dict)
    """By media type."""
    fetcher: Plugin | None = None
    sink: Plugin | None = None
    labels: dict[str, str] = field(default_factory=dict)
    """For each option that was given, what to call its code. It is empty for "", which does without."""

    def merged_labels(self, stored: Mapping[str, str], needed: tuple[str, ...]) -> dict[str, str]:
        """Without its plug-ins a crawl would fetch, keep or hand on other pages than the user thinks."""
        if missing := [name for name in needed if name in stored and name not in self.labels]:
            had = describe_plugins({name: stored[name] for name in missing})
            without = " ".join(f'{_flag(name)} ""' for name in missing)
            raise InputError(
                f"This crawl has used {had}, and code is not stored. Nothing was changed. Give that again as you did "
                f"before, or give {without} to do without."
            )
        return {name: label for name, label in {**stored, **self.labels}.items() if label}


def load_plugins(options: Mapping[str, Any], loop: asyncio.AbstractEventLoop | None) -> Plugins:
    """`options` have been checked. Async functions will run on `loop`, if there is one."""

    def load(name: str, given: Callable[..., Any] | str) -> Plugin:
        function = load_function(given, _flag(name)) if isinstance(given, str) else given
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise InputError(f"The function for {_flag(name)} has a `yield`, so it would never run. Use `return`.")
        if name in _CALLED_IN_THE_LOOP and inspect.iscoroutinefunction(function):
            raise InputError(f"The function for {_flag(name)} must be quick, and cannot be async. Use a plain `def`.")
        return Plugin(name.removesuffix("s"), function, loop)

    plugins = Plugins()
    for name in options.keys() & PLUGINS:
        given = options[name]
        if name == "readers":
            plugins.readers = {media_type: load(name, reader) for media_type, reader in given.items()}
            plugins.labels[name] = ", ".join(sorted(given))
        elif isinstance(given, str):
            setattr(plugins, name, load(name, given) if given else None)
            plugins.labels[name] = given
        else:
            setattr(plugins, name, load(name, given))
            plugins.labels[name] = getattr(given, "__name__", type(given).__name__)
    return plugins


def describe_plugins(labels: Mapping[str, str]) -> str:
    return " and ".join(f"{_flag(name)} ({label})" for name, label in labels.items())


def _flag(name: str) -> str:
    return flag_of(name.removesuffix("s"))
