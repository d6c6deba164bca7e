"""robots.txt by RFC 9309."""

import codecs
import re

from protego import Protego

MAX_BYTES = 512 * 1024  # The RFC asks for at least 500 KiB.
_AGENT_LINE = re.compile(
    r"^([ \t]*user[- ]?agent(?:[ \t]*:|[ \t])[ \t]*)([A-Za-z_-][\w-]*)[^\r\n]*", re.IGNORECASE | re.MULTILINE
)
# With the misspellings that Protego reads.
_KNOWN_LINE = re.compile(
    r"^[^\S\n]*(?:user[- ]?agent|allow|(?:diss?all?o|diasllo|disalla)w|crawl[- ]delay|site-?maps?)(?![^\s:])[^#\n]*",
    re.IGNORECASE | re.MULTILINE,
)
_COMPATIBLE = re.compile(r"\bcompatible;\s*([\w-]+)")
_TOKEN = re.compile(r"[\w-]+")


def product_token(user_agent: str) -> str:
    """The name that robots.txt and robots meta tags know a crawler by: "mybot" for "MyBot/2.0 (+https://...)"."""
    if match := _COMPATIBLE.search(user_agent):
        return match[1].lower()
    return match[0].lower() if (match := _TOKEN.search(user_agent)) else ""


def robots_text(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "replace")
    return content.decode("utf-8-sig", "replace").lstrip("\ufffd")  # What is left of a broken byte order mark.


class RobotsRules:
    def __init__(self, text: str, agent: str) -> None:
        # Protego matches a group whose name merely starts ours ("topic" for "topicrawl"), where the RFC wants the whole
        # token. So groups are renamed first, to one of two names that cannot be confused.
        def rename(line: re.Match[str]) -> str:
            return line[1] + ("ours" if line[2].lower() == agent else "theirs")

        # It also lets any line with a colon end a run of User-agent lines, which the RFC forbids (2.2.4).
        known = "\n".join(" ".join(line.split()) for line in _KNOWN_LINE.findall(text.replace("\r", "\n")))
        self._rules = Protego.parse(_AGENT_LINE.sub(rename, known))

    def allow(self, url: str) -> bool:
        return self._rules.can_fetch(url.partition("#")[0], "ours")

    @property
    def crawl_delay(self) -> float:
        return self._rules.crawl_delay("ours") or 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps)
