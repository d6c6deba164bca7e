"""A file of rules: JSON with the pairs that each change was tried on, from which its rules are grown again."""

import json
import os
from typing import Any, get_args

from topicrawl.errors import InputError
from topicrawl.models.files import read_model
from topicrawl.urls.rules.changes import Change, Kind
from topicrawl.urls.rules.contexts import Trial
from topicrawl.urls.rules.family import Family
from topicrawl.urls.rules.fixed_pages import FixedPage, Place
from topicrawl.urls.rules.moves import is_move
from topicrawl.urls.rules.site import SiteRules
from topicrawl.urls.rules.sites import Sites
from topicrawl.urls.rules.wording import describe, rule_of

FORMAT_KEY, FORMAT_VERSION = "topicrawl_url_rules", 2  # Format 1 had no fixed pages.
_COUNTS = ("support", "saved", "checks", "failed_checks")


def packed(site: str, rules: SiteRules) -> list[dict[str, Any]]:
    families = [_packed(family) for family in rules.families.values() if rule_of(site, family)]
    return families + [_packed_fixed(rule) for rule in rules.fixed_pages if rule.has_held]


def unpacked(rules: list[dict[str, Any]]) -> SiteRules:
    families = [_unpacked(rule) for rule in rules if "change" in rule]
    return SiteRules(families, [_unpacked_fixed(rule) for rule in rules if "change" not in rule])


def to_json(sites: Sites) -> bytes:
    found = {site: families for site, rules in sites.rules.items() if (families := packed(site, rules))}
    return json.dumps({FORMAT_KEY: FORMAT_VERSION, "mirrors": sites.mirrors, "sites": found}).encode()


def read_rules(path: str | os.PathLike[str]) -> Sites:
    data, source, sites = read_model(path, "rules"), os.fspath(path), Sites()
    try:
        found = json.loads(data)
        if (version := found[FORMAT_KEY]) <= FORMAT_VERSION:
            sites.rules = {site: unpacked(families) for site, families in found["sites"].items()}
            sites.mirrors = {site: str(home) for site, home in found["mirrors"].items()}
            return sites
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{source} is no file of URL rules, or is damaged. `topicrawl rules --to` makes one."
        ) from None
    raise InputError(f"{source} has format {version}, and this topicrawl reads up to {FORMAT_VERSION}. Upgrade it.")


def _packed(family: Family) -> dict[str, Any]:
    numbers: dict[int, int] = {}  # Hashes differ from process to process, and only their being equal counts.
    pairs = [
        [facts, numbers.setdefault(group, len(numbers)), numbers.setdefault(content, len(numbers)), is_same]
        for facts, group, content, is_same in family.trials
    ]
    counts = {"saved": family.saved, "checks": family.checks, "failed_checks": family.failed_checks}
    return {"rule": describe(family.change), "change": family.change._asdict(), **counts, "pairs": pairs}


def _packed_fixed(rule: FixedPage) -> dict[str, Any]:
    parameters = {
        name: {"first": value, "values": sorted(rule.values[name]), "stems": sorted(rule.stems[name])}
        for name, value in rule.first.items()
    }
    place = {"origin": rule.place.origin, "path": rule.place.path, "parameters": parameters, "free": rule.free_names}
    counts = {name: getattr(rule, name) for name in _COUNTS}
    return {"rule": describe(rule), **place, "is_refuted": rule.is_refuted, **counts}


def _unpacked_fixed(found: dict[str, Any]) -> FixedPage:
    parameters = dict(sorted(found["parameters"].items()))
    place = Place(str(found["origin"]), tuple(map(str, found["path"])), tuple(parameters))
    rule = FixedPage(place, None, {name: str(parameter["first"]) for name, parameter in parameters.items()})
    rule.values = {name: set(map(str, parameter["values"])) for name, parameter in parameters.items()}
    rule.stems = {name: set(map(str, parameter["stems"])) for name, parameter in parameters.items()}
    rule.free_names = [name for name in parameters if name in found["free"]]
    rule.is_refuted = bool(found["is_refuted"])
    rule.support, rule.saved, rule.checks, rule.failed_checks = (int(found[name]) for name in _COUNTS)
    if rule.support < 1:
        raise ValueError(rule.support)
    return rule


def _unpacked(found: dict[str, Any]) -> Family:
    change = Change(**found["change"] | {"names": tuple(map(str, found["change"]["names"]))})
    is_sound = list(map(type, change)) == list(map(type, Change())) and change.path in get_args(Kind)
    is_sound = is_sound and change.place >= -1 and (change.path != "between" or change.text != "")
    if not is_sound or (change.path == "move" and not is_move(change.text, change.end)):
        raise ValueError(change)
    trials = [
        Trial({key: str(value) for key, value in facts.items() if key}, int(group), int(content), bool(is_same))
        for facts, group, content, is_same in found["pairs"]
    ]
    family = Family(change, trials)
    family.saved, family.checks, family.failed_checks = (int(found[n]) for n in ("saved", "checks", "failed_checks"))
    return family
