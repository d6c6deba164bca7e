"""The public word lists that the glossary is made for, from Debian's packages and a model's vocabulary."""

import json
import subprocess
from collections.abc import Iterable
from pathlib import Path

import regex
from huggingface_hub import hf_hub_download
from lxml import etree

from topicrawl.text.words import STOP_WORDS, fold, is_unspaced, words

_PACKAGES = ("wamerican", "wamerican-small", "python3-jieba", "mecab-ipadic", "unicode-cldr-core")
_CHINESE_WORDS = 40_000
# Those whose everyday words LaBSE most often has only in pieces.
_CLDR_LANGUAGES = "hi mr ne bn as pa gu or ta te kn ml si ur ko th ja zh zh_Hant ru ar".split()
_CREDITS = """The glossary in this folder is derived from LaBSE (Feng, Yang, Cer, Arivazhagan and Wang, Google), as
sentence-transformers/LaBSE, under the Apache License 2.0: each of its word pieces is given the English words that the
model puts nearest to it.

Further words are from the vocabulary of XLM-RoBERTa (Conneau and others, Facebook; MIT licence), and from SCOWL, jieba,
IPADIC and the Unicode CLDR, whose licences follow.
"""
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")


def unpack_packages(folder: Path) -> Path:
    if not (root := folder / "files").is_dir():
        subprocess.run(["apt-get", "download", *_PACKAGES], cwd=folder, check=True)
        for package in folder.glob("*.deb"):
            subprocess.run(["dpkg-deb", "-x", package, folder / "unpacking"], check=True)
        (folder / "unpacking").rename(root)
    return root


def notice(root: Path) -> str:
    """The credits, with the word lists' licences as their packages give them."""
    paths = {name: root / "usr/share/doc" / name / "copyright" for name in _PACKAGES if name != "wamerican-small"}
    licences = [f"{'=' * 20} {name}\n\n{path.read_text(encoding='utf-8')}" for name, path in paths.items()]
    return "\n".join([_CREDITS, *licences])


def english_words(root: Path, name: str = "american-english") -> set[str]:
    """From SCOWL. Its shortest entries are mostly symbols, and the little words of other languages."""
    entries = (root / "usr/share/dict" / name).read_text(encoding="utf-8").split()
    plain = [entry for entry in entries if entry.isascii() and entry.isalpha()]
    return {word.lower() for word in plain if len(word) > 3 - word.islower() or word.lower() in STOP_WORDS}


def foreign_words(root: Path) -> dict[str, str]:
    """Each as `words` gives it, with the spelling that it has in its list."""
    found: dict[str, str] = {}
    for spelling in [*_frequent_words(), *_chinese(root), *_japanese(root), *_everyday(root), *_hindi()]:
        if _LETTERS.fullmatch(spelling) and words(spelling) == [word := fold(spelling)] and not word.isascii():
            found.setdefault(word, spelling)
    return found


def _frequent_words() -> Iterable[str]:
    path = Path(hf_hub_download("FacebookAI/xlm-roberta-base", "tokenizer.json"))
    pieces = [piece for piece, _ in json.loads(path.read_text(encoding="utf-8"))["model"]["vocab"]]
    return [piece.lstrip("▁") for piece in pieces if piece.startswith("▁") or is_unspaced(piece)]


def _chinese(root: Path) -> Iterable[str]:
    lines = (root / "usr/lib/python3/dist-packages/jieba/dict.txt").read_text(encoding="utf-8").splitlines()
    return [word for word, *_ in sorted(map(str.split, lines), key=lambda row: -int(row[1]))[:_CHINESE_WORDS]]


def _japanese(root: Path) -> Iterable[str]:
    for kind in "Noun", "Noun.verbal", "Noun.adjv":
        lines = (root / f"usr/share/mecab/dic/ipadic/{kind}.csv").read_text(encoding="euc_jp").splitlines()
        nouns = [line.partition(",")[0] for line in lines]
        yield from (noun for noun in nouns if not regex.search(r"\p{Hiragana}", noun))


def _everyday(root: Path) -> Iterable[str]:
    """The words of the names of emoji: animals, food, tools, places and feelings."""
    for language in _CLDR_LANGUAGES:
        tree = etree.parse(root / f"usr/share/unicode/cldr/common/annotations/{language}.xml")
        for run in _LETTERS.findall(" ".join(note.text for note in tree.iter("annotation"))):
            yield from words(run) if is_unspaced(run) else [run]


def _hindi() -> Iterable[str]:
    """The names of the taxonomy's subjects and of things in them, model-written."""
    return Path(__file__).with_name("hindi_words.txt").read_text(encoding="utf-8").split()
