"""Bounds how deeply a page nests. The HTML standard's parser looks through all open elements for many a tag, so on a
page that never closes them its time is quadratic.
"""

import re
from collections import Counter

import numpy as np

_FEW_TAGS = 12_000  # At worst, these take the parser a fraction of a second.
_DEEPEST = 512  # Browsers stop nesting here too.
_TAG = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style|textarea|title)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/>]*+)([^>]*+)>?", re.I | re.S
)
# These have no content, or are closed by the next of their kind.
_NOT_NESTING = frozenset(
    b"""a area base body br col colgroup dd dt embed head hr html img input li link meta option p param path source
    tbody td tfoot th thead tr track use wbr""".split()
)
_INLINE = frozenset(b"b big code em font i label nobr s small span strike strong sub sup tt u".split())


def flattened(html: bytes) -> bytes:
    """The page without the start tags that would nest too deeply. Their text stays."""
    if np.count_nonzero(np.frombuffer(html, np.uint8) == ord("<")) < _FEW_TAGS:
        return html
    stack: list[bytes] = []
    counts: Counter[bytes] = Counter()
    depths = {True: 0, False: 0}  # Inline elements count apart, since sloppy pages leave thousands of them open.
    pieces, copied = [], 0
    for tag in _TAG.finditer(html):
        if not tag[3] or (name := tag[3].lower()) in _NOT_NESTING:
            continue
        is_inline = name in _INLINE
        if tag[2]:
            # An inline element's end tag closes no block that was opened inside it.
            while counts[name] and (not is_inline or stack[-1] in _INLINE):
                counts[closed := stack.pop()] -= 1
                depths[closed in _INLINE] -= 1
                if closed == name:
                    break
        elif depths[is_inline] >= _DEEPEST:
            pieces += [html[copied : tag.start()], b"" if is_inline else b"<br>"]
            copied = tag.end()
        else:
            stack.append(name)
            counts[name] += 1
            depths[is_inline] += 1
    return b"".join([*pieces, html[copied:]])
