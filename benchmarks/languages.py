"""Romanisation, and the conversion of legacy fonts.

  romanised  share of Hindi words spelt exactly as a crowd worker spelt them
  loose      share whose loose key is that of the worker's spelling
  <font>     share of the Hindi words that come back right from a page that another converter has encoded
  english    share of the Latin-script words in those pages that are left alone, though no markup sets them apart

The fonts need `pip install hinlegacy`. --errors lists the commonest words that do not come back.
"""

import html
import re
import unicodedata
from collections import Counter
from statistics import fmean

import hinlegacy
from common import parser, read_tsv, verdict

import topicrawl
from topicrawl.text.romanisation import loose_key, romanise

FONTS = {"krutidev_010": "Kruti Dev 010", "devlys_010": "DevLys 010"}
HINDI, LATIN = re.compile("[\u0900-\u0963]+"), re.compile("[A-Za-z]{2,}")


def round_trip(sentence, font):
    encoded = html.escape(hinlegacy.encode(sentence, font))
    page = topicrawl.extract(f'<p><font face="{FONTS[font]}">{encoded}</font></p>')
    return " ".join(block.text for block in page.blocks)


def main():
    cli = parser(__doc__, "xlit_crowd.tsv.xz and tico19_health.tsv.xz")
    cli.add_argument("--errors", action="store_true")
    args = cli.parse_args()
    pairs = [(row["devanagari"], row["roman"].lower()) for row in read_tsv(args.data / "xlit_crowd.tsv.xz")]
    figures = {
        "romanised": fmean(romanise(word) == roman for word, roman in pairs),
        "loose": fmean(loose_key(word) == loose_key(roman) for word, roman in pairs),
    }
    sentences = [unicodedata.normalize("NFC", row["hi"]) for row in read_tsv(args.data / "tico19_health.tsv.xz")]
    for font in FONTS:
        results = [round_trip(sentence, font) for sentence in sentences]
        for name, pattern in (font, HINDI), ("english", LATIN):
            wanted, lost = 0, Counter()
            for sentence, result in zip(sentences, results, strict=True):
                wanted += (own := Counter(pattern.findall(sentence))).total()
                lost += own - Counter(pattern.findall(result))
            figures[name] = 1 - lost.total() / wanted
            for word, count in lost.most_common(40 * args.errors):
                print(count, word, hinlegacy.encode(word, font), round_trip(word, font))
    verdict(figures, args.want)


if __name__ == "__main__":
    main()
