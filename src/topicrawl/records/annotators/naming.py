"""Combines the annotators' votes into one name for each column."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from topicrawl.pages.facts import kinds
from topicrawl.pages.facts.names import as_label
from topicrawl.records.alignment.columns import Draft
from topicrawl.records.annotators import knowledge, markup, searches, tables, wording
from topicrawl.records.annotators.votes import Setting, Vote
from topicrawl.records.tables import RESERVED, free_name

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
_OF_OWN_LINK = 0.9
_WEAK = 0.4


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
    options = sorted((option for option in options if not _is_fixture(*option)), key=lambda own: -_claim(*own))
    names: dict[Draft, Name] = {}
    taken = set(RESERVED)
    # A column whose labels all go to others keeps its best one, numbered.
    for is_last_chance in False, True:
        for draft, name in options:
            if draft not in names and (is_last_chance or (name.label not in taken and name.confidence > _WEAK)):
                names[draft] = Name(free_name(name.label, taken), name.confidence, name.evidence)
    for draft in setting.texts:
        if draft not in names and draft not in captions and not _is_fixture(draft, Name("")):
            names[draft] = Name(free_name(draft.kind, taken))
    for draft, name in _names_of_urls(setting, names):
        names[draft] = Name(free_name(name.label, taken), name.confidence, name.evidence)
    return {draft: names[draft] for draft in setting.drafts if draft in names}


def _combined(label: str, votes: dict[str, Vote]) -> Name:
    """The annotators count as independent: a label is wrong only if each that proposes it is."""
    confidence = 1 - math.prod(1 - vote.probability for vote in votes.values())
    return Name(label, round(confidence, 3), tuple(f"{name}: {vote.evidence}" for name, vote in votes.items()))


def _claim(draft: Draft, name: Name) -> float:
    """The fuller and more varied column gets the plain name."""
    return name.confidence * (0.5 + draft.share) * (0.5 + min(0.5, 3 * draft.variety))


def _is_fixture(draft: Draft, name: Name) -> bool:
    """Words that are the same in many records, and that nothing names, are the template's: "Add to cart"."""
    is_wording = draft.is_constant and draft.kind == kinds.TEXT and not draft.units[0].place.endswith("]")
    return is_wording and draft.share > 0.6 and len(draft.values) > 3 and name.confidence <= _WEAK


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
        links,
        key=lambda own: round(own.share * own.variety) + own.mostly(lambda unit: unit.href in titled),
        default=None,
    )
    for draft in links:
        if draft is main:
            yield draft, Name("link", _OF_OWN_LINK, ("common knowledge: it is the record's foremost link",))
        elif text := texts.get(draft.source.cell):
            yield draft, Name(f"{text.label}_link", text.confidence, (f"it is the link of {text.label}",))
        elif (said := as_label(draft.units[0].text)) and all(unit.text == draft.units[0].text for unit in draft.units):
            yield draft, Name(f"{said}_link", _OF_OWN_LINK, (f'frequency: its text is "{draft.units[0].text}"',))
        else:
            yield draft, Name("other_link")
    for draft in sorted(
        (own for own in setting.drafts if own.kind == kinds.IMAGE), key=lambda own: -own.share * own.variety
    ):
        yield draft, Name("image", _OF_OWN_LINK, ("common knowledge: it is a picture",))
