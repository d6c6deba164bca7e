"""Reads Princeton's WordNet from its database files: which words are nouns, and their synonyms."""

from collections import Counter, defaultdict
from pathlib import Path

from topicrawl.errors import InputError

FOLDER = Path("/usr/share/wordnet")
_PLURALS = [("s", ""), ("ses", "s"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("ies", "y"), ("men", "man")]


class WordNet:
    def __init__(self, folder: Path) -> None:
        # How often each word is a noun, and anything else, in the text that WordNet's makers tagged.
        self._uses: dict[bool, Counter[str]] = defaultdict(Counter)
        try:
            self._data = (folder / "data.noun").read_bytes()
            self._commonest_sense = {row[0]: int(row[-int(row[2])]) for row in _rows(folder / "index.noun")}
            self._singulars = {row[0]: row[1] for row in _rows(folder / "noun.exc")}
            self._verb_forms = {row[0] for row in _rows(folder / "verb.exc")}
            for key, _, count in _rows(folder / "cntlist.rev"):
                word, _, sense = key.partition("%")
                self._uses[sense[0] == "1"][word] += int(count)
        except (OSError, ValueError, IndexError):
            raise InputError(
                f"WordNet is not in {folder}. Install it (apt install wordnet-base), or give --wordnet DIR."
            ) from None

    def noun(self, word: str) -> str | None:
        """The singular, if the word is more often a noun than not."""
        forms = [self._singulars.get(word), word, *(word.removesuffix(a) + b for a, b in _PLURALS if word.endswith(a))]
        known = [form for form in forms if form and form in self._commonest_sense]
        noun = max(known, key=self.commonness, default=None)
        if noun is None or word in self._verb_forms:
            return None
        as_verb = max(self._uses[False][noun.removesuffix("ing") + end] for end in ("", "e")) * noun.endswith("ing")
        return noun if self.commonness(noun) >= max(self._uses[False][noun], as_verb) else None

    def commonness(self, noun: str) -> int:
        return self._uses[True][noun]

    def synonyms(self, noun: str) -> list[str]:
        """Those that share the commonest sense of the noun, and have it as their own commonest."""
        start = self._commonest_sense[noun]
        row = self._data[start : self._data.index(b"\n", start)].decode().lower().split()
        found = row[4 : 4 + 2 * int(row[3], 16) : 2]
        return [word.replace("_", " ") for word in found if self._commonest_sense.get(word) == start]


def _rows(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text(encoding="latin-1").splitlines() if line[:1].strip()]
