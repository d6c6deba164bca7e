"""Finds a function by its name, written as `module:name` or `path/to/file.py:name`."""

import importlib
import importlib.util
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from topicrawl.errors import InputError

_NAME = re.compile(r"(.+\.py|\w[\w.]*):(\w[\w.]*)")


def anchored(text: str, home: Path) -> str:
    """The same name, with the whole path of its file if that lies in the folder `home`."""
    if not (match := _NAME.fullmatch(text.strip())):
        return text
    module, name = match.groups()
    path = home / Path(module if module.endswith(".py") else f"{module}.py").expanduser()
    return f"{path.absolute()}:{name}" if path.is_file() else text


def load_function(text: str, flag: str) -> Callable[..., Any]:
    """What goes wrong inside the user's module is raised as it is."""
    if not (match := _NAME.fullmatch(anchored(text, Path()).strip())):
        raise InputError(f"{flag} takes a function as module:name, such as my_code:check, not {text!r}.")
    place, name = match.groups()
    module = _from_file(Path(place), flag) if place.endswith(".py") else _by_name(place, flag)
    function: object = module
    for part in name.split("."):
        function = getattr(function, part, None)
    if not callable(function):
        raise InputError(f"{place} has no function {name}. Check the name after the colon of {flag}.")
    return function


def _by_name(name: str, flag: str) -> ModuleType:
    _search_in(Path.cwd())
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise InputError(
            f"There is no module {name}, for {flag}. Run this in its folder, install it, or give its file's path."
        ) from None


def _from_file(path: Path, flag: str) -> ModuleType:
    """Loaded once, so that several plug-ins from one file share its state."""
    if not path.is_file():
        raise InputError(f"There is no file {path}, for {flag}. Check the path.")
    for name in path.stem, str(path):
        if getattr(sys.modules.get(name), "__file__", None) == str(path):
            return sys.modules[name]
    _search_in(path.parent)
    usual = importlib.util.find_spec(path.stem) if path.stem.isidentifier() and path.stem not in sys.modules else None
    name = path.stem if usual and usual.origin == str(path) else str(path)  # It must hide no other module.
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec
    assert spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _search_in(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
