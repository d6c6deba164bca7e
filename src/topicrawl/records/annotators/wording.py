"""The two annotators that read labels in the records: as units of their own, and as prefixes and suffixes."""

from collections import Counter
from collections.abc import Iterator

from topicrawl.pages.facts import kinds
from topicrawl.pages.facts.names import as_label
from topicrawl.records.alignment.columns import Draft
from topicrawl.records.annotators.votes import Setting, Vote
from topicrawl.text.words import STOP_WORDS

_WITH_COLON, _WITHOUT = 0.85, 0.7
_MEANINGS = {
    **dict.fromkeys(["by", "von", "par", "por", "door", "द्वारा", "posted_by", "written_by", "started_by"], "author"),
    **dict.fromkeys(["posted_in", "filed_under"], "category"),
    "published_by": "publisher",
}
_SAY_NOTHING = frozenset(["only", "just", "now", "from", "ab", "vanaf", "new", "x"])


def from_preceding_units(setting: Setting) -> Iterator[Vote]:
    """The paper's frequency-based annotator: a unit that is the same in all records names the one after it."""
    for draft in setting.texts:
        if label := _usual_label(draft, is_apart=True):
            yield from _vote(draft, label, f'"{label}" stands before it')
    for last, draft in zip(setting.texts, setting.texts[1:], strict=False):
        if names_next(last, draft):
            yield from _vote(draft, last.values[0], f'"{last.values[0]}" stands before it')
        elif names_last(last, draft):
            yield from _vote(last, draft.values[0], f'"{draft.values[0]}" stands after it')


def from_affixes(setting: Setting) -> Iterator[Vote]:
    for draft in setting.texts:
        prefix, suffix = draft.source.prefix or _usual_label(draft, is_apart=False), draft.source.suffix
        votes = [*_vote(draft, prefix, f'its values start with "{prefix}"')] if prefix else []
        yield from votes or (_vote(draft, suffix, f'its values end with "{suffix}"') if suffix else ())


def names_next(draft: Draft, after: Draft) -> bool:
    return (
        _is_caption(draft)
        and not after.units[0].label
        and _are_close(draft, after)
        and len(set(after.values)) > 1
        and (after.kind != kinds.TEXT or "b" in draft.units[0].style.split())
    )


def names_last(before: Draft, draft: Draft) -> bool:
    """As "comments" does in `<b>12</b> comments`."""
    return (
        _is_caption(draft) and before.kind == kinds.NUMBER and not before.units[0].label and _are_close(before, draft)
    )


def _is_caption(draft: Draft) -> bool:
    if kinds.kind_of(f"1 {draft.values[0]}") == kinds.DATE:  # The month on a calendar leaf.
        return False
    texts = {value.casefold().removesuffix("s") for value in draft.values}
    is_short = (
        len(draft.values[0]) <= 25 and draft.values[0].count(" ") < 3 and not any(map(str.isdigit, draft.values[0]))
    )
    return (
        len(texts) == 1 and len(draft.values) > 1 and is_short and draft.kind == kinds.TEXT and not draft.units[0].label
    )


def _are_close(one: Draft, other: Draft) -> bool:
    """On one line, or alone together in an element."""
    first, second = one.units[0].leaf, other.units[0].leaf
    around = next(node for node in first.lineage() if node.first <= second.first < node.end or node.parent is None)
    is_pair = around.end - around.first <= 2 and around.tag != "tr"
    return abs(one.share - other.share) < 0.2 and (first.line == second.line or is_pair)


def _usual_label(draft: Draft, *, is_apart: bool) -> str:
    labels = Counter(unit.label if unit.is_label_apart == is_apart else "" for unit in draft.units)
    return labels.most_common(1)[0][0]


def _vote(draft: Draft, said: str, evidence: str) -> Iterator[Vote]:
    label = as_label(said.partition(",")[0])
    if label in _MEANINGS:
        if draft.kind in (kinds.TEXT, kinds.EMAIL):
            yield Vote(draft, _MEANINGS[label], _WITHOUT, evidence)
        return
    own = label.split("_")
    while own and own[-1] in STOP_WORDS - {"by"}:
        own.pop()
    if set(own) - STOP_WORDS - _SAY_NOTHING - {""}:
        yield Vote(draft, "_".join(own), _WITH_COLON if said.endswith(":") else _WITHOUT, evidence)
