"""A page's attribute-value annotations: from its markup, its "label: value" text and its tables."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from topicrawl.pages.blocks import tidy
from topicrawl.pages.declarations import Declarations
from topicrawl.pages.facts import kinds
from topicrawl.pages.facts.names import as_label, label_of_property
from topicrawl.pages.facts.values import Value, value_of
from topicrawl.pages.layout import CODE, HEADINGS, Block, Box

MARKUP, TEXT, TABLE, RECORD, USER = "markup", "text", "table", "record", "user"
_MOST, _LONGEST_VALUE, _LONGEST_LABEL = 60, 300, 40
_LONGEST_LINE = 100  # A longer one is a sentence with a lead-in.
_MIN_SENTENCE_WORDS, _MAX_VALUE_WORDS, _MAX_TERM_VALUE_WORDS = 3, 25, 10
_IDENTIFIER = re.compile(r"\w[_(]\w|\d\.\d+:|\(\)|\*$")
_CALL = re.compile(r"\w ?\((?:void)?\)")
_PAIR = re.compile(r"([^\W\d][^:：.!?\"“(]{1,38}?) ?(?::\s|：|:(?=[^\s\d/:]))\s*(.+)")
_NOT_LABELS = frozenset("note notes warning tip caution hint example see_also read_more update photo image".split())
_NEVER = frozenset(["comment", "title", "caption"])
_ELSEWHERE = _NEVER | {"related", "navigation", "footer", "ad", "search", "newsletter"}
_METAS = {
    **{f"{prefix}:price:amount": "price" for prefix in ("product", "og")},
    **{f"product:{name}": name for name in ("brand", "availability", "condition", "category")},
    "article:section": "category",
    "article:tag": "tags",
    "keywords": "keywords",
    **{f"citation_{name}": name for name in ("doi", "isbn", "publisher")},
    "citation_journal_title": "journal",
}
# Types that describe the site or the page's furniture, and properties that hold no fact to search by.
_OTHER_THINGS = re.compile(r"Web|Breadcrumb|List|Image|Action|Navigation|WP|FAQ|Question|Comment|^Review$")
_BESIDE_THE_POINT = frozenset(["Organization", "NewsMediaOrganization", "Person"])
_UNTELLING = re.compile(
    r"url$|^(?:image|logo|thumbnail|sameAs|articleBody|text|position|priceCurrency|\w+stRating)$", re.I
)
_OPENED = frozenset(
    ["offers", "aggregateRating", "address", "priceSpecification", "baseSalary", "jobLocation", "value"]
)


@dataclass(frozen=True, slots=True)
class Annotation:
    name: str
    text: str
    source: str
    """One of markup, text, table, user, and record: a record on another page that links to this one."""

    @property
    def value(self) -> Value:
        """A number, `Money` or a date if the text is one, else the text."""
        kind = kinds.DATE if self.text[10:11] == "T" else kinds.kind_of(self.text)
        typed = value_of(self.text, kind)
        return self.text if typed is None else typed


def annotations_of(tree: LexborHTMLParser, declared: Declarations, blocks: list[Block]) -> list[Annotation]:
    """One for each name, from the surest source."""
    found: dict[str, Annotation] = {}
    # The block model takes many a short line of facts for furniture, so what stands beside the body counts with it.
    homes = {block.box.parent for block in blocks if block.label == "main"}
    blocks = [
        b
        for b in blocks
        if b.label not in _ELSEWHERE
        or (b.box.parent in homes and b.label not in _NEVER and b.link_characters < len(b.text) - 2)
    ]
    for source, pairs in (
        (MARKUP, _in_json(declared)),
        (MARKUP, _in_microdata(tree)),
        (MARKUP, _in_metas(declared)),
        (TABLE, _in_tables(blocks)),
        (TEXT, _in_text(blocks)),
    ):
        for name, text in islice(pairs, 4 * _MOST):
            if name and text and name not in found and len(text) <= _LONGEST_VALUE and len(found) < _MOST:
                found[name] = Annotation(name, text.encode(errors="replace").decode(), source)
    return list(found.values())


def _in_json(declared: Declarations) -> Iterator[tuple[str, str]]:
    things = [thing for thing in declared.things if isinstance(_first(thing.get("@type")), str)]
    things = [thing for thing in things if not _OTHER_THINGS.search(_first(thing["@type"]))]
    if thing := next((thing for thing in things if _first(thing["@type"]) not in _BESIDE_THE_POINT), None):
        yield "type", tidy(_first(thing["@type"]))
        yield from _properties(thing, "", 0)


def _properties(thing: dict[str, Any], owner: str, depth: int) -> Iterator[tuple[str, str]]:
    for name, value in thing.items():
        if name.startswith("@") or _UNTELLING.search(name) or (depth and name in ("name", "description")):
            continue
        if name in _OPENED and isinstance(inner := _first(value), dict):
            yield from _properties(inner, owner if name == "value" else name, depth + 1) if depth < 3 else ()
        elif name == "additionalProperty" and isinstance(value, list):
            yield from ((as_label(_said(own)), _said(own.get("value"))) for own in value if isinstance(own, dict))
        elif text := ", ".join(filter(None, map(_said, value if isinstance(value, list) else [value]))):
            label = label_of_property(owner if name == "value" else name)
            yield label, _priced(text, _said(thing.get("priceCurrency"))) if label == "price" else text


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) and value else value


def _said(value: Any) -> str:
    value = value.get("name") if isinstance(value, dict) else value
    text = tidy(html.unescape(str(value))) if isinstance(value, str | int | float) else ""
    return text.rpartition("schema.org/")[2] if "://" not in text or "schema.org/" in text else ""


def _priced(amount: str, currency: str) -> str:
    return f"{amount} {currency}".strip() if kinds.kind_of(amount) == kinds.NUMBER else amount


def _in_microdata(tree: LexborHTMLParser) -> Iterator[tuple[str, str]]:
    stated: dict[str, str] = {}
    main = None
    for node in tree.css("[itemprop]:not([itemscope])")[: 4 * _MOST]:
        scopes = _scopes_around(node)
        types = [(scope.attributes.get("itemtype") or "").rpartition("/")[2] for scope in scopes]
        inner = [scope for scope, kind in zip(scopes, types, strict=True) if not kind.startswith("Web")]
        if not inner or any(_OTHER_THINGS.search(kind) and not kind.startswith("Web") for kind in types):
            continue
        if (main := main or inner[-1].mem_id) == inner[-1].mem_id:
            name, owner = (((own.attributes.get("itemprop") or "").split() or [""])[0] for own in (node, inner[0]))
            if len(inner) > 1 and owner not in _OPENED:
                name = owner if name == "name" else ""
            if name not in stated and (name == "priceCurrency" or not _UNTELLING.search(name)):
                get = node.attributes.get
                stated[name] = _said(
                    get("content") or get("datetime") or (node.tag == "link" and get("href")) or node.text()
                )
    currency = stated.pop("priceCurrency", "")
    for name, text in stated.items():
        yield (label := label_of_property(name)), _priced(text, currency) if label == "price" else text


def _scopes_around(node: LexborNode) -> list[LexborNode]:
    scopes, around = [], node.parent
    while around is not None and around.is_element_node:
        scopes += [around] * ("itemscope" in around.attrs)
        around = around.parent
    return scopes


def _in_metas(declared: Declarations) -> Iterator[tuple[str, str]]:
    currency = "".join(declared.metas("product:price:currency", "og:price:currency")[:1])
    for name, label in _METAS.items():
        if values := declared.metas(name):
            yield label, _priced(values[0], currency) if label == "price" else ", ".join(dict.fromkeys(values))


def _in_tables(blocks: list[Block]) -> Iterator[tuple[str, str]]:
    """Rows of two cells, and terms with their descriptions."""
    for name, value in pairwise(blocks):
        if len(name.text) > _LONGEST_LABEL:
            continue
        cell, other = _cell_of(name.box), _cell_of(value.box)
        if cell and other and cell is not other and (row := cell.parent) and other.tag in ("td", "dd"):
            is_row = cell.tag != "dd" and other.parent is row and (cell.tag == "dt" or row.end - row.first == 2)
            if is_row and other.end - other.first == 1 and _is_label(name.text) and not _is_explained(name, value):
                yield as_label(name.text), tidy(value.text)


def _cell_of(box: Box) -> Box | None:
    return next((own for own in (box, box.parent) if own and own.tag in ("td", "th", "dt", "dd")), None)


def _is_in_wide_row(box: Box) -> bool:
    """What such a cell says is about its row, and not about the page."""
    cell = _cell_of(box)
    if cell is None or cell.parent is None or cell.tag != "td":
        return False
    return cell.end - cell.first == 1 and cell.parent.end - cell.parent.first > 2


def _in_text(blocks: list[Block]) -> Iterator[tuple[str, str]]:
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        if block.box.tag == "pre" or (":" not in block.text and "：" not in block.text) or _is_in_wide_row(block.box):
            continue
        for line in block.text.split("\n"):
            if (
                len(line) < _LONGEST_LINE
                and (pair := _PAIR.fullmatch(line))
                and _is_label(pair[1])
                and block.box.tag not in HEADINGS
            ):
                yield as_label(pair[1]), pair[2]
        if (
            after
            and block.text.endswith(":")
            and _is_label(block.text)
            and not _is_explained(block, after)
            and len(after.text) < 60
            and after.box.tag not in ("pre", "li")
        ):
            yield as_label(block.text), "" if ":" in after.text else tidy(after.text)


def _is_explained(term: Block, meaning: Block) -> bool:
    """A sentence explains its term, and is no value of it. Nor does a function or a name in code make an attribute."""
    is_code = any(span.mark == CODE for span in term.spans) or bool(_IDENTIFIER.search(term.text))
    words = meaning.text.count(" ") + 1
    is_sentence = words >= _MIN_SENTENCE_WORDS and meaning.text.endswith(tuple(".!?:。।"))
    is_cell = (cell := _cell_of(meaning.box)) is not None and cell.tag == "td"
    is_signature = bool(_CALL.search(meaning.text))
    return is_code or is_sentence or is_signature or words > (_MAX_VALUE_WORDS if is_cell else _MAX_TERM_VALUE_WORDS)


def _is_label(text: str) -> bool:
    is_short = len(text) <= _LONGEST_LABEL and text.count(" ") < 4 and text[:1].isalpha()
    return is_short and as_label(text) not in _NOT_LABELS
