"""The app's words, in English and Hindi. The English is the key.

The library words its messages for the terminal. `rewordings.toml` gives the app's words for those that name a flag or a
command, and a sentence that still names one is left out.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from topicrawl.text.languages import LANGUAGES


def _read(name: str) -> dict[str, str]:
    return tomllib.loads(files("topicrawl.web").joinpath(name).read_text(encoding="utf-8"))


HINDI, REWORDINGS, HINDI_NODES = _read("hindi.toml"), _read("rewordings.toml"), _read("hindi_nodes.toml")
OF_THE_APP = ("en", "hi")
OF_THE_TERMINAL = re.compile(r"(?<![^\s(])--[a-z]|`[a-z]|pip install|topicrawl [a-z]+ DIR")
_BETWEEN_SENTENCES = re.compile(r"(?<=[.?])\s+")
_MAX_MATCHED = 600  # Characters of a sentence.


def chosen_language(preferred: str | None, accepted: str) -> str:
    """Browsers list their languages with the most wanted first."""
    asked = [preferred, *(part.strip()[:2].lower() for part in accepted.split(","))]
    return next((code for code in asked if code and code in OF_THE_APP), "en")


@dataclass(frozen=True, slots=True)
class Wording:
    language: str

    def translate(self, english: str, *values: object) -> str:
        """A text of the app's own, with a value for each {}."""
        text = HINDI.get(english, english) if self.language == "hi" else english
        return text.format(*values) if values else text

    def say(self, message: str) -> str:
        """A message that has its values in it already."""
        if message in HINDI:
            return self.translate(message)
        sentences = [self._sentence(sentence) for sentence in _BETWEEN_SENTENCES.split(message.strip())]
        return " ".join(filter(None, sentences)) or self.translate("That did not work")

    def node_name(self, path: str) -> str:
        """Of the built-in taxonomy. Any other stays as it is."""
        names = HINDI_NODES if self.language == "hi" else {}
        return "/".join(names.get(name, name) for name in path.split("/"))

    def _sentence(self, sentence: str) -> str:
        if (found := _matched(sentence)) is None:
            return "" if OF_THE_TERMINAL.search(sentence) else sentence
        english, values = found
        values = tuple(self._sentence(value) if " " in value and _matched(value) else value for value in values)
        return self.translate(english, *values)


@lru_cache(maxsize=2000)
def _matched(sentence: str) -> tuple[str, tuple[str, ...]] | None:
    """The app's English for it, and its values."""
    for pattern, english in _patterns() if len(sentence) <= _MAX_MATCHED else ():
        if match := pattern.fullmatch(sentence):
            return english, match.groups()
    return None


@cache
def _patterns() -> list[tuple[re.Pattern[str], str]]:
    """Those with the most fixed text first."""
    known = sorted(({key: key for key in HINDI} | REWORDINGS).items(), key=lambda pair: -len(pair[0].replace("{}", "")))
    return [(re.compile("(.+?)".join(map(re.escape, said.split("{}")))), english) for said, english in known]


def language_name(code: str) -> str:
    """As its speakers write it, where that is known."""
    known = LANGUAGES.get(code)
    return known.names[-1].capitalize() if known else code
