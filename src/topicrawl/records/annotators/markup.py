"""The two annotators that read what the page's author wrote for machines: schema.org markup, and class names."""

import re
from collections import Counter
from collections.abc import Iterator

from topicrawl.pages.facts import kinds
from topicrawl.pages.facts.names import as_label, label_of_property
from topicrawl.records.alignment.columns import Draft
from topicrawl.records.alignment.units import Unit
from topicrawl.records.annotators.votes import Setting, Vote
from topicrawl.records.segmentation.tree import Node

_OF_SCHEMA, _OF_KNOWN_CLASS, _OF_OTHER_CLASS = 0.9, 0.65, 0.3
_TEXTUAL, _ANY = (kinds.TEXT,), ()
_COUNTS = (kinds.NUMBER,)
# For a label: the words in class names that mean it, and the kinds of value that it can have.
_VOCABULARY: dict[str, tuple[str, tuple[str, ...]]] = {
    "title": ("title headline subject titel titre titulo heading", _TEXTUAL),
    "name": ("name fn", _TEXTUAL),
    "price": ("price prices preis prijs prix precio prezzo preco cena cost amount", (kinds.MONEY, kinds.NUMBER)),
    "date": ("date datetime published posted pubdate datum fecha timestamp time", (kinds.DATE, kinds.TEXT)),
    "author": ("author authors byline username user poster writer contributor creator", (kinds.TEXT, kinds.EMAIL)),
    "description": ("description desc descr summary snippet excerpt abstract teaser synopsis blurb dek", _TEXTUAL),
    "rating": ("rating stars star", (kinds.RATING, kinds.NUMBER)),
    "category": ("category categories cat genre", _TEXTUAL),
    "tags": ("tags tag", _TEXTUAL),
    "brand": ("brand manufacturer vendor", _TEXTUAL),
    "location": ("location locality place", _TEXTUAL),
    "address": ("address adr addr street", _TEXTUAL),
    "phone": ("phone tel telephone", _ANY),
    "availability": ("availability stock", _TEXTUAL),
    "comments": ("comments replies", _COUNTS),
    "reviews": ("reviews review", _COUNTS),
    **{own: (own, _ANY) for own in "sku isbn model publisher company venue format size views votes score".split()},
    **{own: (own, _ANY) for own in "duration salary discount status source city country color subtitle".split()},
}
_LABEL_OF_WORD = {word: label for label, (own, _) in _VOCABULARY.items() for word in own.split()}
_NO_WORD = re.compile("[^aeiouy]{4}|q[^u]")
_FORMER = frozenset("old was list original compare strike before rrp mrp msrp".split())
_LAYOUT = frozenset(
    """align block body bold border bottom box btn button card cell center clear col color column container content
    css data details field fill flex float font gap gray grey grid group header hidden holder icon info inline inner
    item items label large left level light line link links list main margin medium meta module muted normal nowrap
    outer padding primary pull relative result results right row secondary small span style table text top truncate
    type value view white wrap wrapper base black blue green red size product search entry post subtle""".split()
)


def from_schema(setting: Setting) -> Iterator[Vote]:
    votes = []
    for draft in setting.texts:
        said, count = Counter(map(_property_of, draft.units)).most_common(1)[0]
        if said and count >= 0.6 * len(draft.units):
            label = label_of_property(said)
            if label and (label not in _VOCABULARY or _VOCABULARY[label][1] != _TEXTUAL or draft.kind == kinds.TEXT):
                votes.append(Vote(draft, label, _OF_SCHEMA, f'itemprop="{said}"'))
    return _foremost(votes)


def from_class_names(setting: Setting) -> Iterator[Vote]:
    names = {}
    for draft in setting.texts:
        common = Counter(pair for unit in draft.units for pair in dict.fromkeys(_names_around(unit)))
        names[draft] = [name for name, count in common.items() if count >= 0.6 * len(draft.units)]
    uses = Counter(name for own in names.values() for name in {name for _, name in own})
    votes = []
    for draft, own in names.items():
        known = ((distance, name, _known_label(draft, name, [name for _, name in own])) for distance, name in own)
        nearest = [name for distance, name in own if distance == 0]
        if found := next((option for option in known if option[2]), None):
            votes.append(Vote(draft, found[2], _OF_KNOWN_CLASS * 0.85 ** found[0], f'class="{found[1]}"'))
        elif len(nearest) == 1 == uses[nearest[0]] and (label := _other_label(nearest[0])):
            votes.append(Vote(draft, label, _OF_OTHER_CLASS, f'class="{nearest[0]}"'))
    return _foremost(votes)


def _foremost(votes: list[Vote]) -> Iterator[Vote]:
    """Of the units in one marked element, the mark speaks of the nearest, and then of the one that says most."""
    for evidence in dict.fromkeys(vote.evidence for vote in votes):
        yield max(
            (vote for vote in votes if vote.evidence == evidence),
            key=lambda vote: (
                not vote.draft.is_constant,
                vote.probability,
                round(vote.draft.share),
                vote.draft.length > 15,
            ),
        )


def _other_label(name: str) -> str:
    """A class name that is not in the vocabulary, if it is made of words rather than of layout terms or a hash."""
    telling = [word for word in as_label(name.rpartition("__")[2]).split("_") if word not in _LAYOUT]
    are_words = all(len(word) > 3 and word.isalpha() and not _NO_WORD.search(word) for word in telling)
    return "_".join(telling[-2:]) if are_words and sum(map(str.isupper, name)) <= len(telling) else ""


def _own_elements(unit: Unit) -> list[Node]:
    """Those around a unit that hold little else."""
    around = unit.leaf.lineage()[1:5]
    own = [node for node in around if node.end - node.first <= around[0].end - around[0].first + 3]
    return own[: unit.place.count("/")]


def _property_of(unit: Unit) -> str:
    """The name of a thing that a record refers to, such as its author, goes by that reference."""
    said = [
        (own[0].rpartition(":")[2], "itemscope" in node.attributes or "typeof" in node.attributes)
        for node in unit.leaf.lineage()[1 : 1 + unit.place.count("/")]
        if (own := (node.attributes.get("itemprop") or node.attributes.get("property") or "").split())
    ]
    said = [pair for pair in said if pair[0] not in ("url", "item", "itemListElement")]
    if not said or said[0][1]:
        return said[0][0] if said and said[0][0] in ("author", "brand") else ""
    return said[1][0] if said[0][0] == "name" and len(said) > 1 else said[0][0]


def _names_around(unit: Unit) -> Iterator[tuple[int, str]]:
    for distance, node in enumerate(_own_elements(unit)):
        for attribute in "class", "data-testid", "data-test", "data-hook":
            yield from ((distance, name) for name in (node.attributes.get(attribute) or "").split())
        if node.tag in ("time", "address"):
            yield distance, node.tag


def _known_label(draft: Draft, name: str, others: list[str]) -> str:
    own = [word.rstrip("0123456789") for word in as_label(name.rpartition("__")[2]).split("_")]
    if own[0] in ("text", "font", "col", "bg") or {"size", "color"} & {*own[:-1]}:
        return ""
    found = [label for word in reversed(own) if (label := _LABEL_OF_WORD.get(word) or _by_ending(word))]
    # In "author-name" and "brand-title", it is the first word that tells.
    label = next((own for own in found if own not in ("name", "title")), found[0] if found else "")
    if not label or (_VOCABULARY[label][1] and draft.kind not in _VOCABULARY[label][1]):
        return ""
    if (
        label == "date"
        and draft.kind == kinds.TEXT
        and not (draft.length < 45 and any(map(str.isdigit, draft.values[0])))
    ):
        return ""
    if label == "price" and any(_FORMER & {*as_label(other).split("_")} for other in others):
        return "old_price"
    if label == "name" and any(
        _LABEL_OF_WORD.get(word) == "author" for other in others for word in as_label(other).split("_")
    ):
        return "author"
    return "title" if label == "name" and {"product", "item"} & {*own} else label


def _by_ending(word: str) -> str:
    """For names run together, such as resulttitle."""
    return next((_LABEL_OF_WORD[end] for end in ("title", "price", "author", "description") if word.endswith(end)), "")
