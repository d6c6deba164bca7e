"""Swaps the words of labelled pages for Hindi ones, consistently, to see what the reader owes to knowing a language."""

import base64
import re
import zlib
from collections import Counter, defaultdict

from common import read_tsv, tokens
from selectolax.lexbor import LexborHTMLParser

from topicrawl.pages.decoding import decode

_WORD = re.compile(r"[^\W\d_]+")
_META = 'meta[name*="title"], meta[property*="title"], meta[name*="description"], meta[property*="description"]'


class Swapper:
    """A word always becomes the same Hindi word, of about its length. Markup, digits and punctuation stay."""

    def __init__(self, path):
        counts = Counter(word for row in read_tsv(path) for word in tokens(row["hi"]))
        self._by_length = defaultdict(list)
        for word in counts:
            if all("\u0900" <= letter <= "\u0963" for letter in word):
                self._by_length[min(len(word), 10)].append(word)

    def text(self, text):
        return _WORD.sub(self._word, text)

    def page(self, row):
        tree = LexborHTMLParser(row["html"] if "html" in row else decode(base64.b64decode(row["html_b64"])))
        for node in list(tree.root.traverse(include_text=True)):
            if node.is_text_node and node.parent.tag not in ("script", "style"):
                node.replace_with(self.text(node.text_content))
        for selector, name in (_META, "content"), ("[alt]", "alt"):
            for node in tree.css(selector):
                node.attrs[name] = self.text(node.attrs.get(name) or "")
        gold = {side: list(map(self.text, row[side])) for side in ("with", "without") if side in row}
        gold |= {"text": self.text(row["text"])} if "text" in row else {}
        return {"id": row["id"], "url": row.get("url"), "html": tree.html, **gold}

    def _word(self, match):
        choices = self._by_length[max(2, min(len(match[0]), 10))]
        return choices[zlib.crc32(match[0].lower().encode()) % len(choices)]
