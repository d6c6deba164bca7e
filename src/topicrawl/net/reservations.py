"""A site's reservations of the right to text and data mining, by the W3C's TDM Reservation Protocol."""

import json
import re
from contextlib import suppress
from fnmatch import fnmatchcase
from glob import escape

from topicrawl.urls.parsing import origin_of, readable

PATH = "/.well-known/tdmrep.json"
MAX_BYTES = 512 * 1024
_MAX_RULES = 1000
Rules = list[tuple[str, bool]]
"""Each a pattern as in robots.txt, and whether it reserves."""


def rules_in(content: bytes) -> Rules:
    """None in what is not such a file, as a site's page for "not found"."""
    rules = []
    with suppress(ValueError, RecursionError):
        stated = json.loads(content)
        for rule in stated[:_MAX_RULES] if isinstance(stated, list) else [stated]:
            if isinstance(rule, dict) and isinstance(location := rule.get("location"), str):
                value = rule.get("tdm-reservation")
                if value in (0, 1, "0", "1"):
                    rules.append((re.sub(r"^(?![/*])", "/", location), value in (1, "1")))
    return rules


def is_reserved(url: str, rules: Rules) -> bool:
    """The first rule that matches holds."""
    path = readable(url.removeprefix(origin_of(url)))
    for pattern, reserves in rules:
        parts = map(escape, readable(pattern).removesuffix("$").split("*"))
        if fnmatchcase(path, "*".join(parts) + ("" if pattern.endswith("$") else "*")):
            return reserves
    return False
