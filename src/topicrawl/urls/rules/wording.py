"""Rules in words."""

from collections.abc import Iterator
from dataclasses import dataclass

from topicrawl.urls.rules.changes import Change
from topicrawl.urls.rules.contexts import PAIR, SHARED, Leaf, Split
from topicrawl.urls.rules.family import Family
from topicrawl.urls.rules.fixed_pages import FixedPage
from topicrawl.urls.rules.site import Rule, SiteRules

_KEYS = {"origin": "the host", "depth": "the path's depth", "names": "the list of parameters"}
_KEYS |= {PAIR: "the difference", SHARED: "the list of other parameters"}
_MAX_VALUES = 4

Test = tuple[str, str, str]


@dataclass(frozen=True, slots=True)
class UrlRule:
    """One kind of difference between a site's URLs that makes no difference to the content."""

    site: str
    description: str
    contexts: tuple[str, ...]
    """Where it holds, in words. None are left if it has been withdrawn."""
    support: int
    """Fetched pairs in those contexts, of the latest 400. All were duplicates."""
    checks: int
    """Pairs that it foretold to be duplicates, and that were fetched all the same."""
    precision: float | None
    """The share of those that were."""
    saved: int
    """Fetches."""


def rules_of(site: str, rules: SiteRules) -> list[UrlRule]:
    """Those that hold or have held."""
    general = filter(None, (rule_of(site, family) for family in rules.families.values()))
    return [*general, *(_rule_of_fixed(site, rule) for rule in rules.fixed_pages if rule.has_held)]


def rule_of(site: str, family: Family) -> UrlRule | None:
    """None if it has never held."""
    trusted = list(_trusted(family.tree, []))
    if not (trusted or family.checks or family.saved):
        return None
    return UrlRule(
        site,
        describe(family.change),
        tuple(_context(tests, leaf, family.change) for tests, leaf in trusted),
        sum(leaf.successes for _, leaf in trusted),
        family.checks,
        1 - family.failed_checks / family.checks if family.checks else None,
        family.saved,
    )


def _rule_of_fixed(site: str, rule: FixedPage) -> UrlRule:
    conditions = [
        f"{name} starts with {' or '.join(map(_shown, sorted(stems)))}"
        for name in rule.free_names
        if (stems := rule.required_stems(name)) and "" not in stems
    ]
    return UrlRule(
        site,
        describe(rule),
        (", and ".join(conditions) or "everywhere",) if rule.is_trusted else (),
        rule.support if rule.is_trusted else 0,
        rule.checks,
        1 - rule.failed_checks / rule.checks if rule.checks else None,
        rule.saved,
    )


def describe(rule: Rule) -> str:
    if isinstance(rule, Change):
        return _describe_change(rule)
    query = "&".join(f"{name}={'*' if name in rule.free_names else rule.first[name]}" for name in rule.place.names)
    return f"/{'/'.join(rule.place.path)}?{query.encode(errors='replace').decode()} is one page"


def _describe_change(change: Change) -> str:
    host = ["the host or scheme"] * change.origin
    if change.path == "move":
        return f"{change.text} is the same as {change.end}" + ", on another host" * change.origin
    names = [f"the parameter{'s' * (len(change.names) > 1)} {' and '.join(change.names)}"] * bool(change.names)
    ignored = [*host, *filter(None, [_in_path(change)]), *names] or ["the order and spelling of the parameters"]
    return f"ignore {' together with '.join(ignored)}"


def _in_path(change: Change) -> str:
    segment = "the last path segment" if change.place < 0 else f"path segment {change.place + 1}"
    piece = f"{change.token // 2 + 1}" if change.token >= 0 else f"{(1 - change.token) // 2} from the end"
    return {
        "segment": segment,
        "token": f"piece {piece} of {segment}",
        "between": f"'{change.text}' and its value" + f" up to '{change.end}'" * bool(change.end),
        "tail": f"the path after segment {change.place}",
        "literal": f"the path segment '{change.text}'" if change.text else "extra slashes",
        "case": "letter case in the path",
    }.get(change.path, "")


def _trusted(node: Leaf | Split, tests: list[Test]) -> Iterator[tuple[list[Test], Leaf]]:
    if isinstance(node, Leaf):
        yield from [(tests, node)] * node.is_trusted
        return
    yield from _trusted(node.equal, [*tests, (node.key, "is", node.value)])
    yield from _trusted(node.other, [*tests, (node.key, "is not", node.value)])


def _context(tests: list[Test], leaf: Leaf, change: Change) -> str:
    """The tree's tests, and the few values that the first segment and what is ignored have kept to."""
    steady = {}
    for key in ["origin"] * change.origin + ["/1"] + [f"?{name}" for name in change.names]:
        values = sorted(leaf.values.get(key, set()) | leaf.values.get(f"twin {key}", set()))
        if 0 < len(values) <= _MAX_VALUES:
            steady[key] = f"{_name(key)} is {' or '.join(map(_shown, values))}"
    settled = {*steady, *(key for key, verb, _ in tests if verb == "is")}
    said = [
        f"{_name(key)} {verb} {_shown(value)}"
        for key, verb, value in tests
        if key not in (steady if verb == "is" else settled)
    ]
    return ", and ".join([*steady.values(), *said]) or "everywhere"


def _name(key: str) -> str:
    if key.startswith("twin "):
        return f"in its twin {_name(key.removeprefix('twin '))}"
    return _KEYS.get(key) or (f"segment {key[1:]}" if key[0] == "/" else key[1:])


def _shown(value: str) -> str:
    return f"'{value.encode(errors='replace').decode()}'" if value else "empty"
