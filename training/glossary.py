"""Makes the glossary, which has the nearest English words for LaBSE's word pieces and for words that it lacks.

Needs the multilingual extra, Debian's apt, 8 GB of memory, and about half an hour on two cores.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import marisa_trie
import numpy as np
import regex
import stopwordsiso
from labse import Labse, unit
from word_lists import english_words, foreign_words, notice, unpack_packages

from topicrawl.text import glossary
from topicrawl.text.embeddings import whole_words
from topicrawl.text.loanwords import hearings
from topicrawl.text.romanisation import loose_key
from topicrawl.text.words import STOP_WORDS, fold, is_unspaced, script, stem

# These were chosen by how near the vectors of translated texts come to those of their English originals, in GNOME's
# help and in CLDR's names of emoji.
_GLOSSES = 10
_TEMPERATURE = 0.04  # A gloss whose cosine is less by this has a share that is less by a factor of e.
_OF_OUTPUTS = 0.6  # For a word of several pieces, beside its pieces' inputs. For one piece the outputs add nothing.
# These by reading the lists that they give.
_FREQUENT = 30_000  # Of LaBSE's pieces: the little words of the widely written languages are among so many.
_MAX_COMMON_RANK, _MIN_COMMON_COSINE = 200_000, 0.2
_FALSE_FRIEND_SHARE = 0.7
_TRANSLATION_COSINE = 0.4
_MAX_SOUNDING_ALIKE = 3
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_INDIC = regex.compile("[\u0900-\u0d7f]")


def pieces_of(model: Labse) -> dict[str, int]:
    """As the glossary spells them. Of those that differ only in case, the most frequent stands for all."""
    pieces: dict[str, int] = {}
    for number, piece in enumerate(model.pieces):
        letters = fold(piece.removeprefix("##"))
        if _LETTERS.fullmatch(letters):
            is_inner = piece.startswith("##") and not is_unspaced(letters)
            pieces.setdefault(glossary.INNER + letters if is_inner else letters, number)
    return pieces


def false_friends(model: Labse, pieces: dict[str, int], english: set[str]) -> set[str]:
    """English words such as "den" and "yang", which LaBSE knows as the little words of another language."""
    common = {fold(word) for word in stopwordsiso.stopwords(stopwordsiso.langs() - {"en"})}
    frequent = [piece for piece, number in pieces.items() if number < _FREQUENT and len(piece) > 1]
    suspects = sorted((english & common & set(frequent)) - STOP_WORDS)
    inputs = model.inputs[[pieces[piece] for piece in frequent]]
    neighbours, _ = nearest(model.inputs[[pieces[word] for word in suspects]] @ inputs.T)
    shares = np.array([piece in common for piece in frequent])[neighbours].mean(axis=1)
    return {word for word, share in zip(suspects, shares, strict=True) if share >= _FALSE_FRIEND_SHARE}


def borrowed(model: Labse, pieces: dict[str, int], whole: list[str], everyday: set[str]) -> set[str]:
    """Rare words and names such as "Gesundheit" and "Handel", which LaBSE knows as translations of plain ones."""
    stems = set(map(stem, everyday))
    plain = [word for word in whole if word in everyday]
    rare = [word for word in whole if stem(word) not in stems and word not in whole_words()]
    cosines = model.inputs[[pieces[word] for word in rare]] @ model.inputs[[pieces[word] for word in plain]].T
    return {word for word, cosine in zip(rare, cosines.max(axis=1), strict=True) if cosine > _TRANSLATION_COSINE}


def nearest(cosines):
    """The places and the values of each row's highest, the highest first."""
    places = np.argpartition(cosines, -_GLOSSES, axis=1)[:, -_GLOSSES:]
    places = np.take_along_axis(places, np.argsort(-np.take_along_axis(cosines, places, 1), axis=1), 1)
    return places, np.take_along_axis(cosines, places, 1)


def entries_of(vectors, anchors, is_stop_word, ranks):
    """`anchors` are the English words' vectors, and `ranks` say how rare each entry is."""
    found = [nearest(vectors[start : start + 4000] @ anchors.T) for start in range(0, len(vectors), 4000)]
    places, cosines = np.vstack([own for own, _ in found]), np.vstack([own for _, own in found])
    # An English word is its own best gloss, but may mean something else abroad: "red" is Spanish for a network.
    cosines[:, 0] = np.where(cosines[:, 0] > 0.999, cosines[:, 1] + 2 * _TEMPERATURE, cosines[:, 0])
    shares = np.exp((cosines - cosines[:, :1]) / _TEMPERATURE)
    shares /= shares.sum(axis=1, keepdims=True)
    shares[is_stop_word[places]] = 0
    entries = np.zeros(len(vectors), glossary.entry_type(_GLOSSES))
    entries["shares"] = np.round(shares * glossary.WHOLE)
    entries["glosses"] = places * (entries["shares"] > 0)
    entries["is_common"] = (
        (shares.sum(axis=1) < 0.5) & (ranks < _MAX_COMMON_RANK) & (cosines[:, 0] > _MIN_COMMON_COSINE)
    )
    return entries


def spellings(keys: list[str], english: set[str], ranks: dict[str, int]) -> list[str]:
    """English words, stems, the sounds of Indic words in Latin letters, and the sounds of English words in India."""
    alike = defaultdict(list)
    for word in keys:
        if _INDIC.match(word):
            alike[glossary.INDIC_SOUND, loose_key(word)].append(word)
    for word in sorted(english - STOP_WORDS, key=lambda word: (ranks.get(word, np.inf), len(word), word)):
        for key in {loose_key(spelling) for spelling in hearings(word)}:
            alike[glossary.ENGLISH_SOUND, key].append(word)
    sounds = [
        f"{kind}{key}|{word}"
        for (kind, key), found in alike.items()
        if len(key) >= glossary.MIN_SOUND
        for word in found[:_MAX_SOUNDING_ALIKE]
    ]
    # The stem of a word in Latin letters depends on its language, which the glossary does not know.
    stems = {stem(word): word for word in reversed(keys) if script(word) not in ("LATIN", "NUMBER", "HANGUL")}
    stems = {name: word for name, word in stems.items() if len(name) >= glossary.MIN_STEM and name != word}
    return [*english, *sounds, *(f"{glossary.STEM}{name}|{word}" for name, word in stems.items())]


def main() -> None:
    cli = argparse.ArgumentParser(description=__doc__)
    cli.add_argument("cache", type=Path, help="a folder for the word lists and the model's outputs")
    cache = cli.parse_args().cache
    cache.mkdir(parents=True, exist_ok=True)
    root, model = unpack_packages(cache), Labse(cache)
    pieces, english = pieces_of(model), english_words(root)
    whole = [piece for piece in pieces if piece in english]
    # Rarer English words can gloss only what goes through the whole model. One form of each is enough.
    known = set(map(stem, whole))
    everyday = sorted(english_words(root, "american-english-small"), key=lambda word: (-len(word), word))
    rarer = sorted({stem(word): word for word in everyday if stem(word) not in known}.values())
    added = {word: spelling for word, spelling in foreign_words(root).items() if word not in pieces}
    spelt = [*(model.pieces[pieces[word]] for word in whole), *rarer]
    english_outputs, added_outputs = model.outputs(spelt), model.outputs(list(added.values()))

    def blended(outputs, spelt):
        outputs = unit(outputs - english_outputs.mean(axis=0))
        return np.hstack([_OF_OUTPUTS**0.5 * outputs, (1 - _OF_OUTPUTS) ** 0.5 * model.summed_inputs(spelt)])

    glosses, misleading = [*whole, *rarer], false_friends(model, pieces, english)
    misleading |= borrowed(model, pieces, whole, set(everyday))
    print("Not used as glosses:", *sorted(misleading))
    is_usable = np.array([word not in misleading for word in glosses])[:, None]
    is_stop_word = np.array([word in STOP_WORDS for word in glosses])
    ranks = np.array(list(pieces.values()))
    whole_inputs = model.inputs[[pieces[word] for word in whole]] * is_usable[: len(whole)]
    of_pieces = entries_of(model.inputs[ranks], whole_inputs, is_stop_word, ranks)
    vectors, anchors = blended(added_outputs, list(added.values())), blended(english_outputs, spelt) * is_usable
    of_added = entries_of(vectors, anchors, is_stop_word, np.zeros(len(added)))

    keys, entries = [*pieces, *added], np.concatenate([of_pieces, of_added])
    trie = marisa_trie.Trie(keys)
    glossary.FOLDER.mkdir(exist_ok=True)
    trie.save(glossary.FOLDER / "pieces.marisa")
    np.save(glossary.FOLDER / "entries.npy", entries[np.argsort([trie[key] for key in keys])])
    (glossary.FOLDER / "glosses.txt").write_text("\n".join(glosses) + "\n", encoding="ascii")
    (glossary.FOLDER / "NOTICE").write_text(notice(root), encoding="utf-8")
    telling = [key for key, is_common in zip(keys, entries["is_common"], strict=True) if not is_common]
    marisa_trie.Trie(spellings(telling, english, pieces)).save(glossary.FOLDER / "spellings.marisa")
    print(f"{len(pieces):,} pieces and {len(added):,} further words, glossed by {len(glosses):,} English words")


if __name__ == "__main__":
    main()
