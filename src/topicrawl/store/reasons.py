"""The one reason that each URL has, and the reasons for which a crawl ends."""

from collections.abc import Iterable
from enum import StrEnum


class Reason(StrEnum):
    """Where a URL stands."""

    WAITING = "waiting"
    FETCHING = "fetching"

    KEPT = "kept"
    OFF_TOPIC = "off_topic"
    OTHER_LANGUAGE = "other_language"
    REMOVED = "removed"
    DUPLICATE = "duplicate"
    EMPTY = "empty"
    SHELL = "shell"
    SCAN = "scan"
    NOINDEX = "noindex"
    LISTING = "listing"
    REDIRECT = "redirect"
    UNSUPPORTED = "unsupported"
    TOO_LARGE = "too_large"
    ERROR = "error"
    GONE = "gone"

    SKIPPED = "skipped"
    ROBOTS = "robots"
    OUT_OF_SCOPE = "out_of_scope"
    EXCLUDED = "excluded"
    TOO_DEEP = "too_deep"
    HOST_LIMIT = "host_limit"
    NOFOLLOW = "nofollow"
    UNFOCUSED = "unfocused"
    PRIVATE_ADDRESS = "private_address"
    TRAP = "trap"
    INVALID = "invalid"

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


_MEANINGS = {
    Reason.WAITING: "not fetched yet",
    Reason.FETCHING: "being fetched, or next in line when the crawl goes on",
    Reason.KEPT: "in the corpus",
    Reason.OFF_TOPIC: "fetched, but not about the topic",
    Reason.OTHER_LANGUAGE: "fetched, but not in a --language that is wanted",
    Reason.REMOVED: "fetched, but you removed it or its site",
    Reason.DUPLICATE: "says the same as another page",
    Reason.EMPTY: "has no text",
    Reason.SHELL: "has no text until its JavaScript is run",
    Reason.SCAN: "a scanned PDF, with pictures and no text",
    Reason.NOINDEX: "asks not to be indexed",
    Reason.LISTING: "a sitemap or feed, read for its links",
    Reason.REDIRECT: "leads to another URL",
    Reason.UNSUPPORTED: "not HTML, PDF or plain text",
    Reason.TOO_LARGE: "beyond a limit on size",
    Reason.GONE: "was there once, but a refresh found it gone",
    Reason.ERROR: "could not be fetched or read",
    Reason.SKIPPED: "not fetched, as a learnt rule says that it is a duplicate",
    Reason.ROBOTS: "forbidden by robots.txt",
    Reason.OUT_OF_SCOPE: "outside --scope",
    Reason.EXCLUDED: "left out by --include, --exclude or your filter, or on a removed site",
    Reason.TOO_DEEP: "beyond --max-depth",
    Reason.HOST_LIMIT: "its host reached --max-pages-per-host",
    Reason.NOFOLLOW: "linked only from pages that say nofollow",
    Reason.UNFOCUSED: "linked only from off-topic pages, with --focus hard",
    Reason.PRIVATE_ADDRESS: "on a private address, without --allow-private",
    Reason.TRAP: "looks like one of an endless series",
    Reason.INVALID: "not an http or https URL",
}

UNDECIDED = frozenset(
    [
        Reason.WAITING,
        Reason.OUT_OF_SCOPE,
        Reason.EXCLUDED,
        Reason.TOO_DEEP,
        Reason.HOST_LIMIT,
        Reason.NOFOLLOW,
        Reason.UNFOCUSED,
        Reason.TRAP,
    ]
)
"""These can change with a new link to the URL or with new settings."""

JUDGED = frozenset([Reason.KEPT, Reason.OFF_TOPIC, Reason.OTHER_LANGUAGE, Reason.REMOVED])
"""The page is stored."""

READ = frozenset([*JUDGED, Reason.DUPLICATE, Reason.EMPTY, Reason.SHELL, Reason.SCAN, Reason.NOINDEX, Reason.LISTING])
"""The URL was fetched and understood."""


def sql_list(reasons: Iterable[Reason]) -> str:
    """For `reason IN`. With the values written out, SQLite can use its partial indexes."""
    return f"({', '.join(repr(str(reason)) for reason in sorted(reasons))})"


class Ending(StrEnum):
    """Why a crawl is not running, or that it is."""

    RUNNING = "running"
    EXHAUSTED = "exhausted"
    MAX_PAGES = "max_pages"
    MAX_TIME = "max_time"
    DRIED_UP = "dried_up"
    HOSTS_PAUSED = "hosts_paused"
    NO_START = "no_start"
    REFRESHED = "refreshed"
    IMPORTED = "imported"
    INTERRUPTED = "interrupted"
    KILLED = "killed"

    @property
    def meaning(self) -> str:
        return _ENDINGS[self]


_ENDINGS = {
    Ending.RUNNING: "it is running now",
    Ending.EXHAUSTED: "it ran out of links to follow",
    Ending.MAX_PAGES: "it reached --max-pages",
    Ending.MAX_TIME: "it reached --max-time",
    Ending.DRIED_UP: "its harvest fell below --min-harvest",
    Ending.HOSTS_PAUSED: "all remaining links are on hosts that are down or have asked for a long pause",
    Ending.NO_START: "no page to start from could be fetched",
    Ending.REFRESHED: "it was refreshed",
    Ending.IMPORTED: "it has read all the files that it was given",
    Ending.INTERRUPTED: "it was interrupted",
    Ending.KILLED: "it was killed or it crashed",
}
