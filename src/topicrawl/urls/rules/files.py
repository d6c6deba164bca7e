"""A file of rules: JSON with the pairs that each change was tried on, from which its rules are grown again."""

import json
import os
from typing import Any, get_args

from topicrawl.errors import InputError
from topicrawl.models.files import read_model
from topicrawl.urls.rules.changes import Change, Kind
from topicrawl.urls.rules.contexts import Trial
from topicrawl.urls.rules.family import Family
from topicrawl.urls.rules.moves import is_move
from topicrawl.urls.rules.site import SiteRules
from topicrawl.urls.rules.sites import Sites
from topicrawl.urls.rules.wording import describe, rule_of

FORMAT_KEY, FORMAT_VERSION = "topicrawl_url_rules", 1


def packed(site: str, rules: SiteRules) -> list[dict[str, Any]]:
    return [_packed(family) for family in rules.families.values() if rule_of(site, family)]


def unpacked(families: list[dict[str, Any]]) -> SiteRules:
    return SiteRules(map(_unpacked, families))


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
