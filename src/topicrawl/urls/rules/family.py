"""One change on one site: its pages by remainder, the pairs that were fetched, and the rules grown from those."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from topicrawl.urls.rules.changes import Change
from topicrawl.urls.rules.contexts import PAIR, SHARED, Leaf, Split, Trial, grow, has_rules, leaf_for
from topicrawl.urls.rules.parts import Facts, Parts

_TWINS = 3
_LATEST_TRIALS, _LATEST_FAILURES = 400, 100
_GROWTH = 1.2  # The tree is grown anew when its successes have grown by this factor.


@dataclass(slots=True, eq=False)
class Page:
    url: str
    parts: Parts
    facts: Facts
    cluster: Hashable = None
    is_weak: bool = False
    """Whether it says so little that being equal to another page proves nothing. Being different still does."""
    twin: str | None = None
    """For a page that was skipped: the observed URL that it is taken to be a duplicate of."""
    changes: tuple[Change, ...] = ()
    """Those that lead from that twin to it."""

    @classmethod
    def at(cls, url: str, parts: Parts) -> "Page":
        return cls(url, parts, parts.facts())


class Family:
    def __init__(self, change: Change, trials: Iterable[Trial] = ()) -> None:
        self.change = change
        self.saved = self.checks = self.failed_checks = 0
        self._index: dict[int, list[Page]] = {}
        self._trials: deque[Trial] = deque(maxlen=_LATEST_TRIALS)
        # A failure is remembered for longer than a success, or the rule that it withdrew would soon be back.
        self._old_failures: deque[Trial] = deque(maxlen=_LATEST_FAILURES)
        for trial in trials:
            self._remember(trial)
        self.tree: Leaf | Split = grow(self.trials)
        self._has_rules = has_rules(self.tree)
        self._successes = self._grown_at = sum(trial.is_same for trial in self._trials)
        self._latest: tuple[Page | None, int] = None, 0

    @property
    def trials(self) -> list[Trial]:
        return [*self._old_failures, *self._trials]

    def latest(self, count: int) -> Iterator[Trial]:
        return islice(reversed(self._trials), count)

    def add(self, page: Page) -> bool:
        """An observed page is compared with the earlier ones that share its remainder. True if that refutes a rule."""
        others = self._index.setdefault(group := self._group(page), [])
        is_refuted = False
        if others and not page.twin:
            for other in others:
                is_same = page.cluster == other.cluster
                if not (is_same and (page.is_weak or other.is_weak)) and self.change.is_needed(page.parts, other.parts):
                    is_refuted |= self._try(Trial(_facts(page, other), group, hash(page.cluster), is_same))
            # Only successes can make a new rule, and a tree that is one rule with no failure has nothing to gain.
            is_settled = isinstance(self.tree, Leaf) and not self.tree.failures
            if is_refuted or (self._successes > _GROWTH * self._grown_at and not is_settled):
                self.tree, self._grown_at = grow(self.trials), self._successes
                self._has_rules = has_rules(self.tree)
        if len(others) < _TWINS:
            others.append(page)
        return is_refuted

    def forget(self, page: Page) -> None:
        group = self._group(page)
        if rest := [other for other in self._index.pop(group, ()) if other is not page]:
            self._index[group] = rest

    def twins_of(self, page: Page) -> Iterator[tuple[Leaf, Page]]:
        for other in self._index.get(self._group(page), ()) if self._has_rules else ():
            if rule := self.rule_for(page, other):
                yield rule, other

    def twin_key(self, page: Page) -> int | None:
        """A number that a URL shares with all that the rules could take for its twins."""
        return hash((self.change, self._group(page))) if self._has_rules else None

    def rule_for(self, page: Page, other: Page) -> Leaf | None:
        if not self.change.is_needed(page.parts, other.parts):
            return None
        leaf = leaf_for(self.tree, facts := _facts(page, other))
        return leaf if leaf.is_trusted and leaf.covers(facts) else None

    def _group(self, page: Page) -> int:
        if self._latest[0] is not page:
            self._latest = page, self.change.remainder(page.parts)
        return self._latest[1]

    def _try(self, trial: Trial) -> bool:
        self._remember(trial)
        self._successes += trial.is_same
        leaf = leaf_for(self.tree, trial.facts)
        if (was_trusted := leaf.is_trusted) and leaf.covers(trial.facts):
            self.checks += 1
            self.failed_checks += not trial.is_same
        leaf.add(trial)
        self._has_rules = self._has_rules or leaf.is_trusted
        return was_trusted and not trial.is_same

    def _remember(self, trial: Trial) -> None:
        if len(self._trials) == _LATEST_TRIALS and not self._trials[0].is_same:
            self._old_failures.append(self._trials[0])
        self._trials.append(trial)


def _facts(page: Page, other: Page) -> Facts:
    mine, theirs = page.facts, other.facts
    facts = mine.copy()
    differing = [key for key in mine | theirs if mine.get(key) != theirs.get(key)]
    for key in differing:
        facts[f"twin {key}"] = theirs.get(key, "")
        facts.setdefault(key, "")
    if names := sorted(key for key in differing if key[0] == "?"):
        sides = ("&".join(f"{key[1:]}={side[key]}" for key in names if key in side) for side in (mine, theirs))
        facts[PAIR] = " | ".join(sorted(sides))
        facts[SHARED] = " ".join(name for name in page.parts.query if f"?{name}" not in names)
    return facts
