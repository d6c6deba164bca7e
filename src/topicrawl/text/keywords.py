"""Ranks a page's keywords, with no examples: by frequency, length, place, and the title."""

import math
import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise

from topicrawl.text.common_words import is_telling
from topicrawl.text.glossary import glosses_of, is_read_as_english, language_of_words
from topicrawl.text.words import as_written, is_unspaced, script, stem, words

_COUNT = 10
_MAX_CHARACTERS = 20_000
_BREAK = re.compile(r"[.,;:!?()\[\]|\n\t।。、，：；！？（）「」]+")
# Set by hand, on the sample web and Debian's manuals.
_IN_TITLE, _AT_START, _AS_PHRASE = 2.0, 1.3, 1.5
_FIRST_WORDS = 60
_GENERAL = frozenset(
    """able add again almost already always another around available back become best better called cannot case come
    contain day different done down during either else even every example few find first following found get give given
    go going good however include including instead just keep know last later least less let like little long look made
    make many might mr ms need never new next now off often once own part per possible rather re really right said same
    say says second see set several show simply since still take tell thing things think three thus time told try two
    unless until us use used uses using usually ve want way well whether within without work year years yet
    अधिक अगर अन्य अब आदि कई कम कहा कारण किए केवल कैसे क्या चाहिए जैसे तरह दो द्वारा पहले फिर यदि
    रूप लोग लोगों वाली समय सभी हम""".split()
)


def keywords_of(title: str, text: str, language: str | None) -> tuple[str, ...]:
    """Words and pairs of words, the most telling first."""
    counts: Counter[tuple[str, ...]] = Counter()
    spellings: dict[tuple[str, ...], Counter[str]] = {}
    early: set[tuple[str, ...]] = set()
    seen, read_as = 0, language or language_of_words(words(text[:_MAX_CHARACTERS]))
    for clause in _BREAK.split(f"{title}\n{text[:_MAX_CHARACTERS]}"):
        own = [word if _may_be_keyword(word, read_as) else "" for word in words(clause)]
        for phrase in [*((word,) for word in own), *pairwise(own)]:
            if all(phrase):
                counts[key := tuple(stem(word, language) for word in phrase)] += 1
                spellings.setdefault(key, Counter())[_spelt(phrase)] += 1
                early.update([key] * (seen < _FIRST_WORDS))
        seen += len(own)
    titled = {stem(word, language) for word in words(title)}

    def weight(key: tuple[str, ...]) -> float:
        rarity = min(1.0, sum(map(_sounds_in, key)) / len(key) / 5)  # Short words are the frequent ones.
        factors = (_IN_TITLE if titled.issuperset(key) else 1) * (_AT_START if key in early else 1)
        return math.log1p(counts[key]) * rarity * factors * (_AS_PHRASE if len(key) > 1 else 1)

    def holds_together(key: tuple[str, ...]) -> bool:
        return len(key) == 1 or counts[key] >= max(2, 0.25 * min(counts[own,] for own in key))

    chosen: list[tuple[str, ...]] = []
    for key in sorted(filter(holds_together, counts), key=weight, reverse=True):
        if len(chosen) < _COUNT and not any({*key} & {*other} for other in chosen if len(key) == 1 or len(other) > 1):
            chosen.append(key)
    return tuple(spellings[key].most_common(1)[0][0] for key in chosen)


@lru_cache(maxsize=100_000)
def _may_be_keyword(word: str, language: str) -> bool:
    if not is_telling(word, language) or word in _GENERAL:
        return False
    if language == "hi" or is_read_as_english(word, language):  # The list has the general words of these.
        return True
    if script(word) == "HIRAGANA":  # In it Japanese writes its grammar.
        return False
    shares = glosses_of(word)
    return 2 * sum(share for gloss, share in shares if gloss in _GENERAL) <= sum(share for _, share in shares)


def _sounds_in(word: str) -> int:
    """About as many as it would have Latin letters."""
    return len(word) * (2 if script(word) in ("CJK", "HANGUL") else 1)


def _spelt(phrase: tuple[str, ...]) -> str:
    """As a reader would write it: with no space in a script that has none, and a Korean noun without particles."""
    bare = [stem(word) if script(word) == "HANGUL" else as_written(word) for word in phrase]
    return ("" if all(map(is_unspaced, phrase)) else " ").join(bare)
