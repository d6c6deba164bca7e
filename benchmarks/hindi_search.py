"""Known-item search in Hindi, on crawled pages of ten TICO-19 sentences each.

A query is a few words of one sentence, all of which can be changed in the way that is tested. Each figure is how often
the changed query finds its page in the top ten, over how often the exact words do.

  inflected   each word is replaced by another form of it that the corpus has, paired by a table of endings
  romanised   each word is spelt as a crowd worker did; only the half of the spellings that no constant was set on
  spelt       the same without the rows that are no spelling of their word: many a worker gave a translation, as
              "water" for पानी. A row stays if half of its consonants, by their Unicode names, are the word's, in order
"""

import random
import unicodedata
import zlib
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from statistics import fmean

from common import crawled, parser, read_tsv, tokens, verdict

from topicrawl.text.words import STOP_WORDS

# The endings of one paradigm each. They are not the stemmer's, so that its gaps show.
PARADIGMS = ["ी ियां ियाँ ियों", "ि ियां ियों", "ा ाएं ाएँ ाओं", "ा े ी ों", "_ ों ें", "ु ुएं ुओं", "ना ने नी ता ते ती", "ई इयां इयों"]
SENTENCES_A_PAGE, QUERIES, COMMONEST = 10, 1000, 50


def inflections(vocabulary: set[str]) -> dict[str, list[str]]:
    forms = defaultdict(set)
    for endings in (own.replace("_", "").split(" ") for own in PARADIGMS):
        for word, ending in ((word, own) for word in vocabulary for own in endings if word.endswith(own)):
            if len(root := word.removesuffix(ending)) > 2:
                forms[word] |= {root + other for other in endings} & vocabulary - {word}
    return {word: sorted(own) for word, own in forms.items() if own}


def is_spelling(roman: str, word: str) -> bool:
    """Crude on purpose, and it shares nothing with the search."""
    names = [unicodedata.name(letter).split() for letter in unicodedata.normalize("NFD", word)]
    letters = "".join("n" if own[-1] == "ANUSVARA" else own[-1][0].lower() * (own[1] == "LETTER") for own in names)
    one, other = (own.translate(str.maketrans("cqzwf", "kkjvp", "aeiouyh")) for own in (roman.lower(), letters))
    return SequenceMatcher(None, one, other).ratio() >= 0.5


def main() -> None:
    arguments = parser(__doc__, "texts")
    arguments.add_argument("--tuning-half", action="store_true", help="use the other half of the spellings")
    args = arguments.parse_args()
    sentences = [row["hi"] for row in read_tsv(args.data / "tico19_health.tsv.xz")]
    counts = Counter(word for sentence in sentences for word in tokens(sentence))
    vocabulary = counts.keys() - STOP_WORDS - dict(counts.most_common(COMMONEST)).keys()
    spellings = defaultdict(list)
    for row in read_tsv(args.data / "xlit_crowd.tsv.xz"):
        if row["devanagari"] in vocabulary and zlib.crc32(row["devanagari"].encode()) % 2 == args.tuning_half:
            spellings[row["devanagari"]].append(row["roman"])
    spelt = {word: true for word, own in spellings.items() if (true := [r for r in own if is_spelling(r, word)])}
    starts = range(0, len(sentences), SENTENCES_A_PAGE)
    articles = {f"/{n // SENTENCES_A_PAGE}": ("", " ".join(sentences[n : n + SENTENCES_A_PAGE])) for n in starts}
    figures, chance = {}, random.Random(0)
    with crawled(articles) as (corpus, origin):
        for name, changes in ("inflected", inflections(vocabulary)), ("romanised", spellings), ("spelt", spelt):
            for length in 1, 2, 3:
                usable = [(n, sorted(set(tokens(own)) & changes.keys())) for n, own in enumerate(sentences)]
                found = []
                for n, own in chance.choices([pair for pair in usable if len(pair[1]) >= length], k=QUERIES):
                    exact, url = chance.sample(own, length), f"{origin}/{n // SENTENCES_A_PAGE}"
                    queries = exact, [chance.choice(changes[word]) for word in exact]
                    found.append([any(hit.url == url for hit in corpus.search(" ".join(own))) for own in queries])
                as_written, changed = map(fmean, zip(*found, strict=True))
                print(f"{name}, {length} of {len(changes)} words: exact {as_written:.3f}, changed {changed:.3f}")
                figures[f"{name}_{length}"] = changed / as_written
    verdict(figures, args.want)


if __name__ == "__main__":
    main()
