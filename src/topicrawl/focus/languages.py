"""Whether a page is in a language that a crawl wants, and whether a link seems to lead to one."""

import re
from collections.abc import Sequence
from functools import lru_cache

from topicrawl.text.languages import LANGUAGES
from topicrawl.text.words import paired_words, script
from topicrawl.urls.parsing import readable

# As in hi.example.org, /hi-IN/, ?lang=hi, /page.hi.html and /hindi/.
_MARKER = re.compile(
    r"//([a-z]{2,10})\.(?=[^/]+\.)|/([a-z]{2,10})(?:[-_][a-z]{2})?(?=/|$)"
    r"|[?&](?:lang|language|hl|locale|lng)=([a-z]{2,10})|\.([a-z]{2})\.html?$"
)
_CODE_OF_MARKER = {name: own.code for own in LANGUAGES.values() for name in (own.code, *own.names)}
_SCRIPTS = {"HIRAGANA": "CJK", "KATAKANA": "CJK"}


class Languages:
    def __init__(self, wanted: Sequence[str]) -> None:
        """With none, all are wanted."""
        self.wanted = wanted
        self._scripts = {LANGUAGES[code].script for code in wanted if code in LANGUAGES}

    def admit(self, language: str | None) -> bool:
        """A page whose language cannot be told gets the benefit of the doubt."""
        return not self.wanted or language is None or language in self.wanted

    def hint(self, url: str, anchor: str, declared: str | None, of_parent: str | None = None) -> float:
        """From -1, surely another language, to 1. Where all are wanted, a translation can wait."""
        if not self.wanted:
            stated = {declared} - {None} or _marked_in(url.rpartition("/")[0])
            return -1.0 if of_parent and stated and of_parent not in stated else 0.0
        name = paired_words(anchor)
        named = _CODE_OF_MARKER.get(name[0]) if len(name) == 1 else None
        if stated := {declared or named} - {None} or _marked_in(url):
            return 1.0 if stated.intersection(self.wanted) else -1.0
        scripts = {_SCRIPTS.get(own, own) for own in map(script, name + paired_words(readable(url))) if own != "DIGIT"}
        if not self._scripts or scripts == self._scripts == {"LATIN"}:
            return 0.0
        return 0.6 if scripts & (self._scripts - {"LATIN"}) else -0.3 if name else 0.0


@lru_cache(maxsize=2000)
def _marked_in(url: str) -> frozenset[str | None]:
    return frozenset(_CODE_OF_MARKER.get("".join(found)) for found in _MARKER.findall(url.lower())) - {None}
