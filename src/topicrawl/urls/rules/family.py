"""One change on one site: its pages by remainder, the pairs that were fetched, and the rules grown from those."""

from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from topicrawl.urls.rules.changes import Change
from topicrawl.urls.rules.contexts import Leaf, Split, Trial, grow, leaf_for
from topicrawl.urls.rules.parts import Facts, Parts

_TWINS = 3
_LATEST_TRIALS, _LATEST_FAILURES = 400, 100
_GROWTH = 1.3


@dataclass(slots=True, eq=False)
class Page:
    url: str
    parts: Parts
    facts: Facts
    cluster: Hashable = None
    twin: str | None = None
    """For a page that was skipped: the observed URL that it is taken to be a duplicate of."""

    @classmethod
    def at(cls, url: str, parts: Parts) -> "Page":
        return cls(url, parts, parts.facts())


class Family:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.uses = 0
        self._index: dict[int, list[Page]] = {}
        self._trials: deque[Trial] = deque(maxlen=_LATEST_TRIALS)
        # A failure is remembered for longer than a success, or the rule that it withdrew would soon be back.
        self._old_failures: deque[Trial] = deque(maxlen=_LATEST_FAILURES)
        self._tree: Leaf | Split = Leaf(0)
        self._count = self._grown_at = 0
        self._has_failed = False

    def add(self, page: Page) -> None:
        """An observed page is also compared with the earlier ones that share its remainder."""
        others = self._index.setdefault(group := self.change.remainder(page.parts), [])
        for other in () if page.twin else others:
            if self.change.is_needed(page.parts, other.parts):
                self._add_trial(Trial(_facts(page, other), group, page.cluster == other.cluster))
        if len(others) < _TWINS:
            others.append(page)

    def forget(self, page: Page) -> None:
        group = self.change.remainder(page.parts)
        if rest := [other for other in self._index.pop(group, ()) if other is not page]:
            self._index[group] = rest

    def regrow(self) -> None:
        """If a rule has failed, or much is new. A tree that is one rule with no failure has nothing to gain."""
        is_settled = isinstance(self._tree, Leaf) and not self._tree.failures
        if self._has_failed or (self._count > _GROWTH * self._grown_at + 5 and not is_settled):
            self._tree = grow([*self._old_failures, *self._trials])
            self._grown_at, self._has_failed = self._count, False

    def twins_of(self, page: Page) -> Iterator[tuple[Leaf, Page]]:
        for other in self._index.get(self.change.remainder(page.parts), ()):
            if rule := self.rule_for(page, other):
                yield rule, other

    def rule_for(self, page: Page, other: Page) -> Leaf | None:
        if not self.change.is_needed(page.parts, other.parts):
            return None
        leaf = leaf_for(self._tree, facts := _facts(page, other))
        return leaf if leaf.is_trusted and leaf.covers(facts) else None

    def _add_trial(self, trial: Trial) -> None:
        if len(self._trials) == _LATEST_TRIALS and not self._trials[0].is_same:
            self._old_failures.append(self._trials[0])
        self._trials.append(trial)
        self._count += 1
        leaf = leaf_for(self._tree, trial.facts)
        self._has_failed |= leaf.is_trusted and not trial.is_same
        leaf.add(trial)


def _facts(page: Page, other: Page) -> Facts:
    facts = dict(page.facts)
    for key, _ in page.facts.items() ^ other.facts.items():
        facts[f"twin {key}"] = other.facts.get(key, "")
        facts.setdefault(key, "")
    return facts
