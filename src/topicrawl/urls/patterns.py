"""The user's include and exclude patterns, and the shapes of URL that are traps."""

import re
from collections import Counter
from collections.abc import Iterable

from topicrawl.errors import InputError
from topicrawl.urls.parsing import path_of, readable

MAX_CHARACTERS = 4000  # A Hindi letter takes nine when escaped.
MAX_SEGMENTS = 20
MAX_REPEATS = 3


class Patterns:
    """Texts to find anywhere in a URL: `*` is any run, a last `$` is the end, and `re:` starts a regular expression."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._compiled = {pattern: _compile(pattern) for pattern in patterns}

    def __bool__(self) -> bool:
        return bool(self._compiled)

    def match(self, url: str) -> str | None:
        """The first pattern that the URL matches, escaped or not."""
        for pattern, compiled in self._compiled.items():
            if compiled.search(url) or ("%" in url and compiled.search(readable(url))):
                return pattern
        return None


def _compile(pattern: str) -> re.Pattern[str]:
    if not pattern.startswith("re:"):
        *parts, last = map(re.escape, pattern.removesuffix("$").split("*"))
        # Atomic groups take the first place where each part fits, which keeps matching linear.
        head = "".join(f"(?>.*?{part})" for part in parts)
        return re.compile(f"^{head}.*?{last}{'$' if pattern.endswith('$') else ''}")
    try:
        return re.compile(pattern[3:])
    except re.error as error:
        raise InputError(f"{pattern!r} is not a regular expression: {error}. Mend it, or drop the 're:'.") from None


def trap_in(url: str) -> str | None:
    """What makes the URL look like one of an endless series, if anything does."""
    if len(url) > MAX_CHARACTERS:
        return f"longer than {MAX_CHARACTERS} characters"
    if url.count("/") - 2 <= MAX_REPEATS:
        return None
    segments = path_of(url).split("/")[1:]
    if len(segments) > MAX_SEGMENTS:
        return f"more than {MAX_SEGMENTS} path segments"
    # Numbers do repeat in real paths: /01/01/01/01/.
    if max(Counter(segment for segment in segments if not segment.isdigit()).values(), default=0) > MAX_REPEATS:
        return f"a path segment occurs more than {MAX_REPEATS} times"
    return None
