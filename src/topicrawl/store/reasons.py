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
    WALL = "wall"
    SCAN = "scan"
    NOINDEX = "noindex"
    LISTING = "listing"
    NO_SITEMAP = "no_sitemap"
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
    ELSEWHERE = "elsewhere"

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
    Reason.WALL: "a bot check, login form or cookie notice in the place of the page",
    Reason.SCAN: "a scanned PDF in which no text was read",
    Reason.NOINDEX: "asks not to be indexed",
    Reason.LISTING: "a sitemap or feed, read for its links",
    Reason.NO_SITEMAP: "a sitemap was looked for here, and there is none",
    Reason.REDIRECT: "leads to another URL",
    Reason.UNSUPPORTED: "not HTML, PDF, an office file or plain text",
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
    Reason.ELSEWHERE: "on its way to the shard that has its site",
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

UNREVEALED = frozenset([Reason.SHELL, Reason.WALL])
"""The URL has answered, but not with its content."""

READ = frozenset([*JUDGED, *UNREVEALED, Reason.DUPLICATE, Reason.EMPTY, Reason.SCAN, Reason.NOINDEX, Reason.LISTING])
"""The URL was fetched and understood."""

SAME_TEXT = "the same text"
SAYS_NOT_FOUND = "it says that the page was not found"
"""Two details that are stored, and that `guess_of` goes by."""
BEHIND_WALL = "the site has put it behind"


class Guess(StrEnum):
    """Why a URL was left out, where topicrawl could be wrong."""

    DUPLICATE = "duplicate"
    SKIPPED = "skipped"
    TRAP = "trap"
    WALL = "wall"
    NOT_FOUND = "not_found"

    @property
    def meaning(self) -> str:
        return _GUESSES[self]


_GUESSES = {
    Guess.DUPLICATE: "nearly the same as another page",
    Guess.SKIPPED: Reason.SKIPPED.meaning,
    Guess.TRAP: Reason.TRAP.meaning,
    Guess.WALL: Reason.WALL.meaning,
    Guess.NOT_FOUND: "has status 200, but says that the page was not found",
}


MAY_BE_GUESSED = frozenset([Reason.DUPLICATE, Reason.SKIPPED, Reason.TRAP, Reason.WALL, Reason.ERROR, Reason.GONE])


def guess_of(reason: str, detail: str | None) -> Guess | None:
    if reason in (Reason.ERROR, Reason.GONE):
        return Guess.NOT_FOUND if (detail or "").endswith(SAYS_NOT_FOUND) else None
    return Guess(reason) if reason in MAY_BE_GUESSED and detail != SAME_TEXT else None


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
    RESTORED = "restored"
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
    Ending.RESTORED: "it has taken back pages that were dropped",
    Ending.IMPORTED: "it has read all the files that it was given",
    Ending.INTERRUPTED: "it was interrupted",
    Ending.KILLED: "it was killed or it crashed",
}
