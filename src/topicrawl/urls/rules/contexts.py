"""Where a change is harmless: a decision tree, grown by information gain, over the pairs that have been fetched."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from topicrawl.urls.rules.parts import Facts

# Set on the crawl logs of five applications. A leaf deep in the tree is likelier to be pure by chance.
_SUPPORT, _SUPPORT_A_LEVEL, _DEEPEST = 6, 2, 4
_CONTENTS = 3  # One page at many URLs may be a login wall or an error page, and says nothing of the others.
_MIN_GAIN = 3.0  # In nats, over all of a node's pairs.
_WILD, _NOVELTY = 5, 0.15  # A key is a wildcard at this many values, or this many for each of the first 100 pairs.
# The share of what a rule would skip that is fetched to test it is this over its support. It falls faster for a change
# that has never failed in any context, but never to nothing.
_CHECKS, _MIN_CHECKS = 2.5, 0.01
_MAX_REMEMBERED = 1000
# Two facts that follow from the others, and let one split say what would take several: the parameters that two URLs
# differ in, with both their values, and the names of those that they have in common.
PAIR, SHARED = "pair", "shared"


class Trial(NamedTuple):
    facts: Facts
    group: int
    """The pair's remainder. Pairs that share it are not independent."""
    content: int
    is_same: bool


@dataclass(slots=True)
class Checks:
    """Spreads a rule's checks evenly over the URLs that it would skip."""

    debt: float = 0.0

    def is_due(self, support: float, *, is_unconditional: bool = False) -> bool:
        share = _CHECKS / support
        if is_unconditional:
            share *= min(1, _SUPPORT / support)
        self.debt += max(share, _MIN_CHECKS)
        is_due = self.debt >= 1
        self.debt -= is_due
        return is_due


@dataclass(slots=True)
class Leaf:
    """A rule, while none of its pairs has differed."""

    depth: int
    failures: int = 0
    successes: int = 0
    groups: set[int] = field(default_factory=set)
    contents: set[int] = field(default_factory=set)
    values: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    checking: Checks = field(default_factory=Checks)

    def add(self, trial: Trial) -> None:
        self.failures += not trial.is_same
        self.successes += trial.is_same
        if not self.failures and self.successes <= _MAX_REMEMBERED:
            self.groups.add(trial.group)
            self.contents.add(trial.content)
            for key, value in trial.facts.items():
                self.values[key].add(value)

    @property
    def support(self) -> float:
        return min(self.successes, len(self.groups) + self.successes / 4)

    @property
    def is_trusted(self) -> bool:
        is_varied = len(self.contents) >= _CONTENTS
        return not self.failures and is_varied and self.support >= _SUPPORT + _SUPPORT_A_LEVEL * self.depth

    def covers(self, facts: Facts) -> bool:
        """A value that is new here is accepted only for a key whose values keep changing, and never for a host."""
        if facts.get("origin") not in self.values.get("origin", ()):
            return False
        wild = max(_WILD, _NOVELTY * min(self.successes, 100))
        return all(
            value in (seen := self.values.get(key, ())) or len(seen) >= wild or key in (PAIR, SHARED)
            for key, value in facts.items()
        )

    def wants_check(self) -> bool:
        return self.checking.is_due(self.support, is_unconditional=not self.depth)


class Split(NamedTuple):
    """One value against all others, so that those keep their support."""

    key: str
    value: str
    equal: "Leaf | Split"
    other: "Leaf | Split"


def leaf_for(node: Leaf | Split, facts: Facts) -> Leaf:
    while isinstance(node, Split):
        node = node.equal if facts.get(node.key) == node.value else node.other
    return node


def has_rules(node: Leaf | Split) -> bool:
    return node.is_trusted if isinstance(node, Leaf) else has_rules(node.equal) or has_rules(node.other)


def grow(trials: Sequence[Trial], depth: int = 0) -> Leaf | Split:
    good = sum(trial.is_same for trial in trials)
    if _SUPPORT <= good < len(trials) and depth < _DEEPEST and (best := _best_split(trials, good)):
        key, value = best
        equal = [trial for trial in trials if trial.facts.get(key) == value]
        other = [trial for trial in trials if trial.facts.get(key) != value]
        # To set aside one case that holds is no choice among the rest, so any number of such cases can be found.
        is_set_aside = all(trial.is_same for trial in equal)
        return Split(key, value, grow(equal, depth + 1), grow(other, depth if is_set_aside else depth + 1))
    leaf = Leaf(depth, failures=len(trials) - good)
    for trial in () if leaf.failures else trials:
        leaf.add(trial)
    return leaf


def _best_split(trials: Sequence[Trial], good: int) -> tuple[str, str] | None:
    same = Counter(chain.from_iterable(trial.facts.items() for trial in trials if trial.is_same))
    differ = Counter(chain.from_iterable(trial.facts.items() for trial in trials if not trial.is_same))
    bad = len(trials) - good
    counts = same + differ
    variety = Counter(key for key, _ in counts)
    # One id among many explains nothing, or each failure of a rule would be put down to its own URL.
    costs = {
        item: _entropy(same[item], differ[item]) + _entropy(good - same[item], bad - differ[item])
        for item, count in counts.items()
        if (2 if variety[item[0]] < _WILD else _SUPPORT) <= count < len(trials)
    }
    best = min(sorted(costs), key=costs.__getitem__, default=None)
    return best if best and _entropy(good, bad) - costs[best] >= _MIN_GAIN else None


def _entropy(same: int, differ: int) -> float:
    return same * math.log(1 + differ / same) + differ * math.log(1 + same / differ) if same and differ else 0.0
