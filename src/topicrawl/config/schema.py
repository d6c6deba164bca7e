"""The one schema of a run's options, for Python, TOML, the command and HTTP. Nothing is converted from a text."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, ValidationError, ValidationInfo

from topicrawl.config.settings import Dedup, RenderMode, flag_of
from topicrawl.errors import InputError
from topicrawl.focus.modes import Focus
from topicrawl.net.robots import product_token
from topicrawl.pages.selectors import checked_selectors
from topicrawl.urls.parsing import host_of, parse_typed
from topicrawl.urls.patterns import Patterns
from topicrawl.urls.scope import ScopeName

PLUGINS = ("url_filter", "link_scorer", "judge", "readers", "fetcher", "sink")
_LARGEST_COUNT = 2**53


def _check(convert: Callable[[Any, str], Any]) -> BeforeValidator:
    """`convert` is given a value and its option's name."""

    def validate(value: Any, info: ValidationInfo) -> Any:
        return convert(value, info.field_name or "")

    return BeforeValidator(validate)


def _wrong_type(name: str, wanted: str, value: object) -> InputError:
    """The value itself is left out, as it may be a secret."""
    return InputError(f"{name} must be {wanted}, not {'a text' if isinstance(value, str) else type(value).__name__}.")


def check_flag(value: Any, name: str) -> bool:
    if isinstance(value, str | float) or value not in (True, False):
        raise _wrong_type(name, "true or false, without quotes", value)
    return bool(value)


def _number(wanted: str, is_allowed: Callable[[Any], bool]) -> BeforeValidator:
    def convert(value: Any, name: str) -> Any:
        if isinstance(value, bool) or not isinstance(value, Real):
            raise _wrong_type(name, "a number, without quotes", value)
        if not is_allowed(value):
            raise InputError(f"{flag_of(name)} must be {wanted}, not {value!r}.")
        return int(value) if isinstance(value, Integral) else float(value)

    return _check(convert)


def _whole(least: int) -> BeforeValidator:
    return _number(
        f"a whole number, {least} or more", lambda number: isinstance(number, Integral) and int(number) >= least
    )


def _choice(kind: object) -> BeforeValidator:
    def convert(value: Any, name: str) -> Any:
        if value not in get_args(kind):
            raise InputError(f"{flag_of(name)} must be one of {', '.join(get_args(kind))}, not {value!r}.")
        return value

    return _check(convert)


def _text(value: Any, name: str) -> str:
    if not isinstance(value, str | os.PathLike):
        raise _wrong_type(name, "a text in quotes", value)
    return str(os.fspath(value))


def _texts(value: Any, name: str) -> list[str]:
    is_many = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    items = list(value) if is_many else [value]
    if wrong := [item for item in items if not isinstance(item, str | os.PathLike)]:
        raise _wrong_type(name, "a text in quotes, or a list of them", wrong[0])
    return [str(os.fspath(item)) for item in items]


def _patterns(value: Any, name: str) -> list[str]:
    Patterns(patterns := list(filter(None, _texts(value, name))))
    return patterns


def _selectors(value: Any, name: str) -> list[str]:
    return list(checked_selectors(_texts(value, name), flag_of(name)))


def _sites(value: Any, _name: str) -> dict[str, dict[str, list[str]]]:
    example = 'as in [sites."docs.example.org"] and under it content = "main"'
    if not isinstance(value, Mapping) or not all(isinstance(site, Mapping) for site in value.values()):
        raise InputError(f"sites must have a table for each site, {example}.")
    sites = {}
    for name, site in value.items():
        given = {str(key).lower(): selectors for key, selectors in site.items()}
        if unknown := sorted(given.keys() - {"content", "drop"}):
            raise InputError(
                f"The site {name} has the setting {unknown[0]}, and a site can have only content and drop. "
                f"Put its name in quotes, {example}."
            )
        host = host_of(parse_typed(_text(name, "A site's name"))).removeprefix("www.")
        if host in sites:
            raise InputError(f"The site {host} is named twice. Leave out one of the two.")
        sites[host] = {key: _selectors(given.get(key) or [], key) for key in ("content", "drop")}
    return sites


def _headers(value: Any, name: str) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{header}: {text}" for header, text in value.items()]
    return _texts(value, name)


def _user_agent(value: Any, _name: str) -> str:
    if not (isinstance(value, str) and value.isascii() and value.isprintable() and product_token(value)):
        raise InputError('--user-agent must be one line of ASCII, such as "mybot/1.0 (+https://example.org/bot)".')
    return value


def _model(value: Any, name: str) -> object:
    from topicrawl.pages.classifier.model import BlockModel  # Reading a folder should not wait for SciPy.

    return value if isinstance(value, BlockModel) else _text(value, name)


def _function(value: Any, name: str) -> Any:
    if not (callable(value) or isinstance(value, str)):
        raise _wrong_type(name, 'a function, or its name as "module:name"', value)
    return value


def _readers(value: Any, name: str) -> dict[str, Any]:
    if isinstance(value, Mapping):
        pairs = list(value.items())
    elif callable(value):
        pairs = [("", value)]
    else:
        pairs = [text.partition("=")[::2] for text in _texts(value, name) if text]
    if not all(isinstance(media_type, str) and "/" in media_type and reader for media_type, reader in pairs):
        raise InputError(
            "A reader goes with its media type: --reader application/x-thing=module:name, or in Python "
            'readers={"application/x-thing": function}.'
        )
    return {media_type.strip().lower(): _function(reader, "A reader") for media_type, reader in pairs}


Flag = Annotated[bool, _check(check_flag)]
Count = Annotated[int, _whole(1)]
Depth = Annotated[int, _whole(0)]
Seconds = Annotated[float, _number("a number of seconds, 0 or more", lambda number: 0 <= number < math.inf)]
Timeout = Annotated[float, _number("more than 0 seconds", lambda number: 0 < number < math.inf)]
TimeLimit = Annotated[float, _number("more than 0 seconds", lambda number: number > 0)]
Share = Annotated[float, _number("a number from 0 to 1", lambda number: 0 <= number <= 1)]
Text = Annotated[Any, _check(_text)]
Texts = Annotated[list[Any], _check(_texts)]
UrlPatterns = Annotated[list[Any], _check(_patterns)]
CssSelectors = Annotated[list[Any], _check(_selectors)]
Function = Annotated[Any, _check(_function)]


class Options(BaseModel):
    """None is an option that was not given. `topicrawl.options` says what each means."""

    urls: Texts | None = None
    out: Text | None = None
    config: Text | None = None
    seeds: Texts | None = None
    suggested: Texts | None = None
    discover: Flag | None = None
    wiki: Text | None = None
    searxng: Text | None = None

    topic: Texts | None = None
    not_topic: Texts | None = None
    node: Texts | None = None
    taxonomy: Text | None = None
    examples: Texts | None = None
    counter_examples: Texts | None = None
    language: Texts | None = None
    multilingual: Text | None = None
    min_relevance: Share | None = None
    model: Annotated[Any, _check(_model)] | None = None
    content: CssSelectors | None = None
    drop: CssSelectors | None = None
    sites: Annotated[dict[str, Any], _check(_sites)] | None = None
    dedup: Annotated[Dedup, _choice(Dedup)] | None = None

    max_pages: Count | None = None
    max_pages_per_host: Count | None = None
    max_depth: Depth | None = None
    max_time: TimeLimit | None = None
    min_harvest: Share | None = None
    scope: Annotated[ScopeName, _choice(ScopeName)] | None = None
    include: UrlPatterns | None = None
    exclude: UrlPatterns | None = None
    focus: Annotated[Focus, _choice(Focus)] | None = None
    sitemaps: Flag | None = None
    url_rules: Flag | None = None
    rules: Texts | None = None

    delay: Seconds | None = None
    timeout: Timeout | None = None
    patience: Seconds | None = None
    retry_failed: Flag | None = None
    render: Annotated[RenderMode, _choice(RenderMode)] | None = None
    user_agent: Annotated[str, _check(_user_agent)] | None = None
    allow_private: Flag | None = None
    proxy: Text | None = None
    headers: Annotated[list[Any], _check(_headers)] | None = None
    auth: Text | None = None
    cookies: Text | None = None
    ca_file: Text | None = None
    workers: Count | None = None
    cluster: Any = None
    shards: Annotated[int | None, _whole(1)] = None

    url_filter: Function | None = None
    link_scorer: Function | None = None
    judge: Function | None = None
    readers: Annotated[dict[str, Any], _check(_readers)] | None = None
    fetcher: Function | None = None
    sink: Function | None = None
    on_progress: Function | None = None


def check_options(given: Mapping[str, object]) -> dict[str, Any]:
    """Those that are not None, each in its one form: a list where there may be several, and a path as a text."""
    present = {name: value for name, value in given.items() if value is not None}
    try:
        options = Options.model_validate(present)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        cause = first.get("ctx", {}).get("error") or f"{first['loc'][0]}: {first['msg']}."
        raise InputError(str(cause)) from None
    checked = {name: getattr(options, name) for name in present}
    # SQLite's numbers have an end, and no crawl comes near this.
    return {name: min(value, _LARGEST_COUNT) if type(value) is int else value for name, value in checked.items()}
