"""Combines the annotators' votes into one name for each column."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from topicrawl.records import kinds
from topicrawl.records.annotators import knowledge, markup, searches, tables, wording
from topicrawl.records.annotators.votes import Setting, Vote, as_label
from topicrawl.records.columns import Draft

ANNOTATORS: dict[str, Callable[[Setting], Iterator[Vote]]] = {
    "table header": tables.from_headers,
    "query": searches.from_query,
    "schema value": searches.from_choices,
    "frequency": wording.from_preceding_units,
    "prefix or suffix": wording.from_affixes,
    "common knowledge": knowledge.from_knowledge,
    "schema.org": markup.from_schema,
    "class name": markup.from_class_names,
}
RESERVED = ("source_url",)
_OF_OWN_LINK = 0.9


@dataclass(frozen=True, slots=True)
class Name:
    label: str
    confidence: float = 0.0
    evidence: tuple[str, ...] = ()


def name_columns(setting: Setting) -> dict[Draft, Name]:
    """In the order of the page. A column that only served to name another is left out."""
    votes: dict[tuple[Draft, str], dict[str, Vote]] = {}
    for annotator, annotate in ANNOTATORS.items():
        for vote in annotate(setting):
            votes.setdefault((vote.draft, vote.label), {})[annotator] = vote
    captions = _captions(setting)
    options = [(draft, _combined(label, own)) for (draft, label), own in votes.items() if draft not in captions]
    names: dict[Draft, Name] = {}
    taken = set(RESERVED)
    # The fuller column gets the plain name, and one that loses it keeps its own best guess, numbered.
    for draft, name in sorted(
        options,
        key=lambda option: -option[1].confidence * (0.5 + option[0].share) * (0.5 + min(0.5, option[0].variety * 3)),
    ):
        if draft not in names:
            names[draft] = Name(_free(name.label, taken), name.confidence, name.evidence)
    for draft in setting.texts:
        if draft not in names and draft not in captions:
            names[draft] = Name(_free(draft.kind, taken))
    for draft, name in _names_of_urls(setting, names):
        names[draft] = Name(_free(name.label, taken), name.confidence, name.evidence)
    return {draft: names[draft] for draft in setting.drafts if draft in names}


def _combined(label: str, votes: dict[str, Vote]) -> Name:
    """The annotators count as independent: a label is wrong only if each that proposes it is."""
    confidence = 1 - math.prod(1 - vote.probability for vote in votes.values())
    return Name(label, round(confidence, 3), tuple(f"{name}: {vote.evidence}" for name, vote in votes.items()))


def _captions(setting: Setting) -> set[Draft]:
    pairs = list(zip(setting.texts, setting.texts[1:], strict=False))
    return {one for one, other in pairs if wording.names_next(one, other)} | {
        other for one, other in pairs if wording.names_last(one, other)
    }


def _names_of_urls(setting: Setting, names: dict[Draft, Name]) -> Iterator[tuple[Draft, Name]]:
    texts = {draft.source.cell: name for draft, name in names.items()}
    title = knowledge.title_of(setting)
    links = [draft for draft in setting.drafts if draft.kind == kinds.LINK]
    titled = {unit.href for unit in title.units} if title else set()
    main = max(
        links, key=lambda own: own.share * own.variety + own.mostly(lambda unit: unit.href in titled), default=None
    )
    for draft in links:
        if draft is main:
            yield draft, Name("link", _OF_OWN_LINK, ("common knowledge: it is the record's foremost link",))
        elif text := texts.get(draft.source.cell):
            yield draft, Name(f"{text.label}_link", text.confidence, (f"it is the link of {text.label}",))
        elif (said := as_label(draft.units[0].text)) and draft.units[0].kind == kinds.TEXT:
            yield draft, Name(f"{said}_link", _OF_OWN_LINK, (f'frequency: its text is "{draft.units[0].text}"',))
        else:
            yield draft, Name("other_link")
    for draft in sorted(
        (own for own in setting.drafts if own.kind == kinds.IMAGE), key=lambda own: -own.share * own.variety
    ):
        yield draft, Name("image", _OF_OWN_LINK, ("common knowledge: it is a picture",))


def _free(label: str, taken: set[str]) -> str:
    name = next(own for n in range(1, len(taken) + 2) if (own := f"{label}_{n}" if n > 1 else label) not in taken)
    taken.add(name)
    return name
