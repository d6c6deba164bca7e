"""Reads what a person types. Every string is a query: what is not syntax is words."""

import re
from dataclasses import dataclass
from functools import cached_property

from topicrawl.pages.facts.names import as_label
from topicrawl.search.terms import term_of
from topicrawl.text.common_words import is_common
from topicrawl.text.glossary import language_of_words
from topicrawl.text.technical import is_lone_sign, technical_words
from topicrawl.text.words import STOP_WORDS, paired_words, script, words

_MAX_CHARACTERS, _MAX_WORDS = 1000, 64
_MAX_BESIDE_A_SIGN = 1  # In "% operator" it is sought, and in "cats & dogs" not.
_QUOTED = '["“„]([^"“”„]*)["“”]?'
_PART = re.compile(
    rf"""([-+](?=[\w"“„]))?(?:
        ([^\W\d][^\s:=<>"]{{0,39}})(?<!-)(?:([:=](?![/:=])|[<>]=?)|\s*([<>]=?)\s*(?=\S*\d))(?:{_QUOTED}|(\S+))
        |{_QUOTED}
        |([^\s"“„]+)
    )""",
    re.VERBOSE,
)
_SIGNED = re.compile(r"\b\w{1,40}(?:\+\+|#)(?!\w)")  # C++ is not C.
_NO_EXCLUSION = re.compile(r"-(?:[A-Za-z](?:[=,].*)?|[0-9])|-[A-Za-z][0-9]+")  # As -j, -1 and -O2.


@dataclass(frozen=True, slots=True)
class Part:
    """A word, a phrase, or something that has the form of a filter."""

    typed: str
    words: tuple[str, ...]
    technical: tuple[str, ...]
    """Its technical words, whole. They may be all that it has, as with ->>."""
    is_required: bool
    is_excluded: bool
    name: str = ""
    relation: str = ""
    """One of : = < <= > >=."""
    value: str = ""


@dataclass(frozen=True)
class Asked:
    text: str
    parts: tuple[Part, ...]

    @cached_property
    def stems(self) -> frozenset[str]:
        """What it asks about. Queries that have the same are the same question.

        Votes and clicks are stored under these, so they rest on no dictionary and no table.
        """
        asked = " ".join(part.typed for part in self.parts if not (part.name or part.is_excluded))
        found = paired_words(_SIGNED.sub(" ", asked))[:_MAX_WORDS]
        found = [word for word in found if word not in STOP_WORDS] or found
        signs = [whole for part in self.parts if not (part.words or part.is_excluded) for whole in part.technical]
        signs += _SIGNED.findall(asked.lower())
        # Only the index knows whether -name is an option, so it always makes another question.
        signs += [
            part.typed.lower()
            for part in self.parts
            if part.is_excluded and not part.name and len(part.typed.split()) == 1
        ]
        return frozenset([*signs, *(word if script(word) == "HANGUL" else term_of(word) for word in found)])


def parse(text: str) -> Asked:
    text = text[:_MAX_CHARACTERS].encode(errors="replace").decode()
    parts, room = [], _MAX_WORDS
    for match in _PART.finditer(text):
        sign, name, relation, spaced, quoted_value, value, phrase, _ = match.groups()
        if _NO_EXCLUSION.fullmatch(match[0]):
            sign = name = ""
        bare = match[0].removeprefix(sign or "") if phrase is None else phrase
        is_operator = is_lone_sign(bare) and (phrase is not None or len(text.split()) <= _MAX_BESIDE_A_SIGN + 1)
        found, technical = tuple(words(bare))[:room], tuple([bare] if is_operator else technical_words(bare))[:room]
        if found or technical:
            is_required = sign == "+" or (phrase is not None and not sign)
            condition = as_label(name or ""), relation or spaced or "", quoted_value or value or ""
            parts.append(Part(match[0], found, technical, is_required, sign == "-", *condition))
            room -= 1 if name else max(len(found), len(technical))
    return Asked(text, tuple(parts))


def without_stop_words(found: list[str]) -> list[str]:
    """Unless that leaves none, as in "to be or not to be"."""
    language = language_of_words(found)
    return [word for word in found if not is_common(word, language)] or found


def filter_text(name: str, relation: str, value: str) -> str:
    value = re.sub('["“”„]', " ", value)
    return f'{name}{relation}"{value}"' if re.search(r"\s|^[/:=]", value) else f"{name}{relation}{value}"
