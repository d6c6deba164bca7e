"""The words of the search screens, in English and Hindi. The English is the key."""

import tomllib
from collections.abc import Callable
from importlib.resources import files

from topicrawl.text.languages import LANGUAGES

HINDI: dict[str, str] = tomllib.loads(files("topicrawl.web").joinpath("hindi.toml").read_text(encoding="utf-8"))
OF_THE_APP = ("en", "hi")


def chosen_language(preferred: str | None, accepted: str) -> str:
    """Browsers list their languages with the most wanted first."""
    asked = [preferred, *(part.strip()[:2].lower() for part in accepted.split(","))]
    return next((code for code in asked if code and code in OF_THE_APP), "en")


def translator(language: str) -> Callable[..., str]:
    def translate(english: str, *values: object) -> str:
        text = HINDI.get(english, english) if language == "hi" else english
        return text.format(*values) if values else text

    return translate


def language_name(code: str) -> str:
    """As its speakers write it, where that is known."""
    known = LANGUAGES.get(code)
    return known.names[-1].capitalize() if known else code
