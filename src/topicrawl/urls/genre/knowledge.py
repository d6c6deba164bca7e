"""What the user says of the classes, with no labelled URL: word lists and descriptions."""

from collections.abc import Mapping, Sequence

import numpy as np

from topicrawl.text.common_words import telling_words
from topicrawl.text.embeddings import embed
from topicrawl.text.glossary import in_english, language_of_words
from topicrawl.text.words import words
from topicrawl.urls.genre.features import FeatureKind, Floats
from topicrawl.urls.genre.lists import WordList
from topicrawl.urls.genre.meaning import Meanings

# Log odds against a class of which nothing is said. Set by F1 on the first third of three sets of news URLs.
_NO_MATCH, _FIRST_MATCH, _FURTHER_MATCH, _MAX_MATCHES = -1.5, 2.5, 1.0, 3
_STEEPNESS, _USUAL_COSINE = 12.0, 0.04
_SURE_GLOSS = 0.5


class Knowledge:
    def __init__(self, lists: Mapping[str, Sequence[str]], topics: Mapping[str, str], kind: FeatureKind) -> None:
        described = {name: telling_words(text) for name, text in topics.items()}
        self.lists = {
            name: WordList(_with_glosses([*lists.get(name, ()), *described.get(name, ())]), kind)
            for name in {**lists, **topics}
        }
        self._vectors = {
            name: vector for name, own in described.items() if (vector := embed(dict.fromkeys(own, 1))).any()
        }

    def matches(self, tokens: list[list[str]], classes: Sequence[object]) -> Floats:
        """For each URL and class, how many of its entries are in the URL."""
        counts = np.zeros((len(tokens), len(classes)), np.float32)
        for name, entries in self.lists.items():
            counts[:, classes.index(name)] = [len(entries.matches(own)) for own in tokens]
        return counts

    def scores(self, tokens: list[list[str]], meanings: Meanings, classes: Sequence[object]) -> Floats:
        counts = np.minimum(self.matches(tokens, classes), _MAX_MATCHES)
        scores = (counts > 0) * (_FIRST_MATCH + _FURTHER_MATCH * (counts - 1))
        scores[:, [classes.index(name) for name in self.lists]] += _NO_MATCH
        return np.asarray(scores + self.closeness(meanings, classes), np.float32)

    def closeness(self, meanings: Meanings, classes: Sequence[object]) -> Floats:
        scores = np.zeros((len(meanings), len(classes)), np.float32)
        for name, vector in self._vectors.items():
            scores[:, classes.index(name)] = _STEEPNESS * (meanings.times(vector[:, None])[:, 0] - _USUAL_COSINE)
        return scores


def _with_glosses(entries: list[str]) -> list[str]:
    """URLs have English words in every language, so an entry also matches the one that it plainly means."""
    singles = [found[0] for found in map(words, entries) if len(found) == 1]
    language = language_of_words(singles)
    meanings = (in_english({word: 1.0}, language) for word in singles)
    return [*entries, *(gloss for shares in meanings for gloss, share in shares.items() if share >= _SURE_GLOSS)]
