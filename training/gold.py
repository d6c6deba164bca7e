"""Turns the public sets' several kinds of gold into lessons."""

import base64
from urllib.parse import urlsplit

import numpy as np
from alignment import body_shares
from common import bag_f1, read_jsonl, tokens
from extraction import fold
from markup import LINKS, guess_labels

from topicrawl.pages.decoding import decode
from topicrawl.pages.document import Document
from topicrawl.pages.layout import HEADINGS
from topicrawl.pages.metadata.dates import dates_in
from topicrawl.pages.training.lessons import Lesson

SETS = ("wcxb", "trafilatura", "fundus", "kreuzer", "mediacloud")  # The others' licences allow measuring only.
HELD_OUT = 0
_KREUZER = {"Menu": {"navigation"}, "LinkList": LINKS, "Ad": {"ad"}, "Footer": {"footer"}, "Comments": {"comment"}}
_KREUZER |= {"Searchbar": {"search"}, "Logo": {"site_image"}, "Title": {"title"}, "Article": {"main", "heading"}}
# Chosen by cross-validation. News weighs more, so that it does not pay for the other types of page.
_SNIPPET_WEIGHT, _NEWS_WEIGHT, _ROLES_WEIGHT, _METADATA_WEIGHT = 0.12, 2.0, 4.0, 0.08
_RARE, _RARE_WEIGHT = {"ad", "search", "newsletter", "source", "caption"}, 3
_BYLINE_WEIGHT = 0.02
ROLES_REPEATS = 4


def rows_of(folder, sets=SETS):
    """The rows of all folds but the held-out one."""
    for name in sets:
        for row in read_jsonl(folder / f"{name}.jsonl.xz"):
            if fold(row) != HELD_OUT:
                yield row | {"set": name, "fold": fold(row)}


def html_of(row):
    return row["html"] if "html" in row else decode(base64.b64decode(row["html_b64"]))


def lesson_of(row, document):
    """None if the page has nothing to teach."""
    blocks = document.layout.blocks
    if not blocks:
        return None
    texts = [block.text if block.has_text else "" for block in blocks]
    roles = _roles(row, blocks) if row["set"] == "kreuzer" else [None] * len(blocks)
    if "text" in row:
        shares = body_shares(texts, row["text"])
        found = [word for text, share in zip(texts, shares, strict=True) if share > 0.5 for word in tokens(text)]
        if bag_f1(found, tokens(row["text"])) < 0.6:  # The gold is of what a script drew.
            return None
    elif row["set"] == "kreuzer":
        shares = [role and float("main" in role) for role in roles]
    else:
        shares = _by_snippets(row, texts)
    # Where the gold is silent, long unlinked blocks stand in for the body.
    prose = [len(text) > 200 and not block.link_characters for text, block in zip(texts, blocks, strict=True)]
    body = [is_prose if share is None else share > 0.5 for share, is_prose in zip(shares, prose, strict=True)]
    guessed, stated = guess_labels(document.layout, body), _by_metadata(row, texts, body)
    for number in _around_the_body(row, blocks, stated):
        shares[number], body[number] = 0.0, False
    labels = [
        {"heading" if block.box.tag in HEADINGS else "main"} if share and share > 0.5 else fact or role or guess
        for block, share, fact, role, guess in zip(blocks, shares, stated, roles, guessed, strict=True)
    ]
    lesson = Lesson.of(document.views, labels, urlsplit(row.get("url", "")).hostname or row["id"])
    is_known = np.array([share is not None for share in shares])
    lesson.body = np.array([share or 0 for share in shares], np.float32)
    lesson.body_weights *= is_known * np.float32(_NEWS_WEIGHT if row["set"] == "fundus" else 1)
    if "text" not in row and row["set"] != "kreuzer":
        lesson.body_weights = is_known * np.float32(_SNIPPET_WEIGHT)
        lesson.label_weights *= is_known | ~np.array(prose)
    lesson.body_weights[[n for n, fact in enumerate(stated) if fact and shares[n] == 0]] += _BYLINE_WEIGHT
    lesson.label_weights *= np.array([_RARE_WEIGHT if own <= _RARE else 1 for own in labels], np.float32)
    lesson.label_weights *= np.array([_ROLES_WEIGHT if role else 1 for role in roles], np.float32)
    lesson.label_weights[[number for number, fact in enumerate(stated) if fact and not body[number]]] = _METADATA_WEIGHT
    return lesson


def _around_the_body(row, blocks, stated):
    """Headline, byline and date are no part of an article's text here, though some gold has them."""
    if row.get("page_type", "article") == "article":
        yield from (
            number for number, fact in enumerate(stated) if "title" in fact or (fact and len(blocks[number].text) < 60)
        )


def _by_snippets(row, texts):
    shares, lines = [None] * len(texts), [" ".join(text.split()) for text in texts]
    for side in "without", "with":
        for snippet in row.get(side, ()):
            found = [number for number, line in enumerate(lines) if " ".join(snippet.split()) in line]
            for number in found if side == "without" or len(found) == 1 else ():
                shares[number] = float(side == "with")
    return shares


def _by_metadata(row, texts, body):
    """The blocks near the start of the body that state the gold title, author or date."""
    start = next((number for number, is_body in enumerate(body) if is_body), 0)
    title, author, date = tokens(row.get("title", "")), set(tokens(row.get("author", ""))), row.get("date", "")[:10]
    tests = {
        "title": lambda text: title and bag_f1(tokens(text), title) > 0.85,
        "date": lambda text: len(text) < 120 and date in dates_in(text),
        "author": lambda text: len(text) < 120 and author and len(author & set(tokens(text))) > 0.6 * len(author),
    }
    stated = [set() for _ in texts]
    for label, test in tests.items():
        found = [number for number, text in enumerate(texts) if text and test(text)]
        if found:
            stated[min(found, key=lambda number: abs(number + 0.5 - start))].add(label)
    return stated


def _roles(row, blocks):
    """Kreuzer's labels are attributes in a copy of the page. Footer wins, and otherwise the inner one."""
    roles, layout = {}, Document(row["html_labelled"]).layout
    of_objects = {number: attributes.get("data-block-type") for number, (_, attributes) in layout.objects}
    for number, block in enumerate(layout.blocks):
        box, names = block.box, [None if block.has_text else of_objects[number]]
        while box:
            names.append(box.attributes.get("data-block-type"))
            box = box.parent
        known = [name for name in names if name in _KREUZER]
        roles.setdefault(_key(block), []).append(
            _KREUZER["Footer" if "Footer" in known else known[0]] if known else None
        )
    return [own.pop(0) if (own := roles.get(_key(block))) else None for block in blocks]


def _key(block):
    return "".join(filter(str.isascii, block.text))  # The two copies differ in their encodings.
