"""The life of a URL: its states, the changes between them, and what reopens each. Nothing else sets a reason."""

from collections.abc import Iterable
from enum import StrEnum

from topicrawl.pipeline.outcome import Verdict
from topicrawl.store.reasons import JUDGED, READ, UNDECIDED, UNREVEALED, Reason
from topicrawl.store.urls import UrlRecord, UrlTable


class Trigger(StrEnum):
    """What gives a URL another chance. The values are stored while a pass over all URLs is under way."""

    LINK = "link"
    """A shorter or better-endorsed link to it is found."""
    SETTINGS = "settings"
    FILTERS = "filters"
    """A site is removed or brought back, or the user's own filter or scorer may have changed."""
    EXAMPLES = "examples"
    """They have been read, or the topic or a marked prefix has changed, so the links must be ranked anew."""
    SCOPE = "scope"
    """A start URL redirects to another place, which takes the scope along."""
    NEWS = "news"
    """A pattern that had been ended as a trap brings something new."""
    RULE = "rule"
    """The rule that skipped it or put it last is refuted, or the page that it stood for has gone."""
    REDIRECT = "redirect"
    """Another URL redirects to it."""
    ROBOTS = "robots"
    """A robots.txt has changed."""
    NAMED = "named"
    """A robots.txt names it as a sitemap."""
    RETRY = "retry"
    """--retry-failed."""
    BROWSER = "browser"
    """One can be used for the first time, or --retry-failed is given with one."""
    READER = "reader"
    """The user gives a reader for a further media type."""
    GIVEN = "given"
    """It is a start page or an example, and a run begins."""
    REFRESH = "refresh"
    VERDICT = "verdict"
    """A mark, another threshold, or `reread`."""
    RESTORE = "restore"
    """The user overrules the guess that dropped it."""
    UNDO = "undo"
    """Of the user's own removal."""


_FILTERED = {Trigger.LINK, Trigger.REDIRECT, Trigger.SETTINGS}
_BARRED = {Trigger.REFRESH, Trigger.SETTINGS, Trigger.GIVEN}
_STORED = {Trigger.REFRESH, Trigger.VERDICT}

REOPENED_BY: dict[Reason, set[Trigger]] = {
    Reason.WAITING: {*_FILTERED, Trigger.FILTERS, Trigger.EXAMPLES, Trigger.RULE},
    Reason.FETCHING: set(),  # It is next in line, in this run or the next.
    Reason.OUT_OF_SCOPE: {*_FILTERED, Trigger.SCOPE},
    Reason.EXCLUDED: {*_FILTERED, Trigger.FILTERS},
    Reason.TOO_DEEP: _FILTERED,
    Reason.HOST_LIMIT: _FILTERED,
    Reason.NOFOLLOW: _FILTERED,
    Reason.UNFOCUSED: _FILTERED,
    Reason.TRAP: {*_FILTERED, Trigger.NEWS, Trigger.RESTORE},
    Reason.SKIPPED: {Trigger.RULE, Trigger.REDIRECT, Trigger.SETTINGS, Trigger.GIVEN, Trigger.RESTORE},
    Reason.ROBOTS: {*_BARRED, Trigger.ROBOTS},
    Reason.PRIVATE_ADDRESS: _BARRED,
    Reason.ERROR: {Trigger.REFRESH, Trigger.RETRY, Trigger.GIVEN},
    Reason.REDIRECT: {Trigger.REFRESH, Trigger.REDIRECT},
    Reason.UNSUPPORTED: {Trigger.REFRESH, Trigger.READER},
    Reason.TOO_LARGE: {Trigger.REFRESH},
    Reason.GONE: {Trigger.REFRESH},
    Reason.LISTING: {Trigger.REFRESH},
    Reason.NO_SITEMAP: {Trigger.NAMED},
    Reason.SHELL: {*_STORED, Trigger.BROWSER},
    Reason.WALL: {*_STORED, Trigger.RETRY, Trigger.GIVEN},
    Reason.EMPTY: _STORED,
    Reason.SCAN: _STORED,
    Reason.NOINDEX: _STORED,
    Reason.DUPLICATE: _STORED,
    Reason.KEPT: _STORED,
    Reason.OFF_TOPIC: _STORED,
    Reason.OTHER_LANGUAGE: _STORED,
    Reason.REMOVED: {Trigger.UNDO},
    Reason.INVALID: set(),  # It is no URL.
    Reason.ELSEWHERE: set(),  # It has its life in another shard.
}

_ANSWERED = READ | {Reason.REDIRECT, Reason.UNSUPPORTED, Reason.TOO_LARGE, Reason.ERROR, Reason.GONE, Reason.NO_SITEMAP}
_REFUSED = frozenset([Reason.ROBOTS, Reason.PRIVATE_ADDRESS])
_IN_LINE = UNDECIDED | {Reason.FETCHING}

# What has been read never goes back into the frontier: it stands until another answer takes its place. A shell and a
# wall have said nothing yet.
MAY_BECOME: dict[Reason, frozenset[Reason]] = {
    **dict.fromkeys(
        UNDECIDED,
        _IN_LINE | _REFUSED | {Reason.SKIPPED, Reason.ERROR, Reason.INVALID, Reason.NO_SITEMAP, Reason.ELSEWHERE},
    ),
    Reason.SKIPPED: _IN_LINE | {Reason.SKIPPED},
    **dict.fromkeys((_ANSWERED - READ) | _REFUSED | {Reason.FETCHING, *UNREVEALED}, _IN_LINE | _ANSWERED | _REFUSED),
    **dict.fromkeys(READ - UNREVEALED, _ANSWERED | {Reason.ROBOTS}),
    Reason.INVALID: frozenset(),
    Reason.ELSEWHERE: frozenset(),
}


def reopened_by(triggers: Iterable[str]) -> frozenset[Reason]:
    wanted = set(triggers)
    return frozenset(reason for reason, reopeners in REOPENED_BY.items() if reopeners & wanted)


def may_reopen(record: UrlRecord, trigger: Trigger) -> bool:
    return trigger in REOPENED_BY[Reason(record.reason)]


class UrlStates:
    def __init__(self, urls: UrlTable) -> None:
        self._urls = urls

    def set(self, record: UrlRecord, reason: Reason, detail: str | None = None, target: int | None = None) -> None:
        """For a record that is saved later, with others."""
        if reason not in MAY_BECOME[record.reason]:  # type: ignore[index]
            raise AssertionError(f"{record.url} cannot go from {record.reason} to {reason}")
        record.reason = reason
        record.detail = detail
        record.target = target

    def move(self, record: UrlRecord, reason: Reason, detail: str | None = None, target: int | None = None) -> None:
        self.set(record, reason, detail, target)
        self._urls.save([record])

    def settle(self, record: UrlRecord, verdict: Verdict) -> None:
        """The pages that it has displaced become its duplicates, and so do theirs."""
        for rival_id, detail in verdict.displaced:
            for alias in self._urls.pointing_at(rival_id):
                if alias.reason != Reason.REDIRECT and alias.id != record.id:
                    self.move(alias, Reason(alias.reason), alias.detail, record.id)
            self.move(self._urls.get(rival_id), Reason.DUPLICATE, detail, record.id)
        for unmasked in self._urls.with_ids(list(verdict.unmasked)) if verdict.unmasked else ():
            aliases = [alias for alias in self._urls.pointing_at(unmasked.id) if alias.reason == Reason.DUPLICATE]
            for same in unmasked, *aliases:
                if same.id != record.id:
                    self.move(same, verdict.reason, verdict.detail)
        self.move(record, verdict.reason, verdict.detail, verdict.target)

    def rejudge(self, records: list[UrlRecord], reasons: list[Reason]) -> None:
        """Of stored pages."""
        changed = []
        for record, reason in zip(records, reasons, strict=True):
            assert reason in JUDGED
            if reason != record.reason:
                self.set(record, reason, record.detail)
                changed.append(record)
        self._urls.save(changed)
