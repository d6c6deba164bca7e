"""Word lists from a corpus of a genre: its most telling nouns, widened by their synonyms."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise

from topicrawl.errors import InputError
from topicrawl.genres.wordnet import WordNet
from topicrawl.text.common_words import is_telling
from topicrawl.text.romanisation import romanise
from topicrawl.text.words import script, stem, words

_POSTPOSITIONS = frozenset("का की के को में से ने पर तक".split())
# These stand before postpositions too: pronouns, numbers, and the second halves of compound postpositions.
_NOT_NOUNS = frozenset(
    words(
        """हम तुम मैं जिस जिन किस सभी कई दो तीन चार अन्य दोनों रूप तरह बारे कारण दौरान बीच पहले अभी अब आज पास ओर तरफ वजह
        माध्यम अधिक कम लोग लोगों उनमें इनमें वहाँ आम तौर संबंध आधार प्रकार समय"""
    )
)
_SHORTEST = 3
_SYNONYMS_A_NOUN = 4
_COMMON_USES = 20  # A noun with so many uses in WordNet's general text has half the weight.


def english_nouns(text: str, against: str, wordnet: WordNet, most: int, *, is_widened: bool) -> list[str]:
    def count(corpus: str) -> Counter[str]:
        found: Counter[str] = Counter()
        for word, times in Counter(words(corpus)).items():
            if is_telling(word) and (noun := wordnet.noun(word)) and len(noun) >= _SHORTEST:
                found[noun] += times
        return found

    nouns = _best(count(text), count(against), most, lambda noun: 1 / (1 + wordnet.commonness(noun) / _COMMON_USES))
    synonyms = [word for noun in nouns for word in wordnet.synonyms(noun)[:_SYNONYMS_A_NOUN]] if is_widened else []
    return [word for word in dict.fromkeys(nouns + synonyms) if len(word) >= _SHORTEST]


def hindi_nouns(text: str, against: str, synsets: str | None, most: int) -> list[str]:
    """Each entry is a word in Latin letters, a tab, and the word itself, which lets other spellings match."""
    nouns = _best(_before_postpositions(text), _before_postpositions(against), most, lambda _: 1)
    synonyms = _read_synsets(synsets) if synsets is not None else {}
    widened = [word for noun in nouns for word in synonyms.get(stem(noun), [])[:_SYNONYMS_A_NOUN]]
    return [f"{romanise(word)}\t{word}" for word in dict.fromkeys(nouns + widened) if len(romanise(word)) >= _SHORTEST]


def _before_postpositions(text: str) -> Counter[str]:
    """With no tagger at hand: what stands before a postposition in Hindi is a noun, a pronoun or an infinitive."""
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    in_order = words(text)
    for word, following in pairwise(in_order):
        is_hindi = script(word) == "DEVANAGARI" and is_telling(word)
        if following in _POSTPOSITIONS and is_hindi and word not in _NOT_NOUNS and not word.endswith("ने"):
            forms[stem(word)][word] += 1
    return Counter({min(own, key=lambda word: (word.endswith("ं"), -own[word])): own.total() for own in forms.values()})


def _best(own: Counter[str], others: Counter[str], most: int, weight: Callable[[str], float]) -> list[str]:
    if not own:
        raise InputError("The corpus has no nouns in that language. Check the file, and --english or --hindi.")
    elsewhere: Counter[str] = Counter()
    for noun, count in others.items():
        elsewhere[stem(noun)] += count
    scale = own.total() / max(1, others.total())
    scores = {
        noun: count * weight(noun) * (math.log(count / (scale * (elsewhere[stem(noun)] + 0.5))) if others else 1)
        for noun, count in own.items()
    }
    return sorted((noun for noun in scores if scores[noun] > 0), key=lambda noun: (-scores[noun], noun))[:most]


def _read_synsets(text: str) -> dict[str, list[str]]:
    """By stem, the first set of nouns that it is in. Takes IndoWordNet's records and rows, or a set on each line."""
    found: dict[str, list[str]] = {}
    is_noun = True
    for line in text.splitlines():
        name, is_record, value = line.partition("::")
        if is_record and name.strip().upper() == "CAT":
            is_noun = value.strip().lower() == "noun"
        if is_record and not (is_noun and name.strip().upper().startswith("SYNSET")):
            continue
        cells = (value if is_record else line).strip().split("\t")
        if cells[0].isdigit() and len(cells) > 1:  # An id, the words, a gloss and the part of speech.
            cells = [] if cells[-1].strip().lower() in ("verb", "adjective", "adverb") else cells[1:2]
        members = [" ".join(own) for own in map(words, re.split("[,;|]", ",".join(cells))) if own]
        for member in members if len(members) > 1 else ():
            found.setdefault(stem(member), members)
    if not found:
        raise InputError("The synonym file has no sets of nouns. Give one on each line, with commas between its words.")
    return found
