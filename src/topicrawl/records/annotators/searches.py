"""The two annotators that use the page's search form: by the query that was asked, and by its fields' choices."""

import re
from collections.abc import Iterator
from statistics import fmean
from urllib.parse import parse_qsl

from topicrawl.pages.facts.names import as_label
from topicrawl.records.annotators.votes import Setting, Vote
from topicrawl.records.paging.forms import Field
from topicrawl.text.words import STOP_WORDS, paired_words

_OF_QUERY, _OF_CHOICES = 0.75, 0.8
# Words in the name of a field that say nothing of what it holds.
_VAGUE = STOP_WORDS | frozenset(
    """search find query keyword keywords term terms text txt string input field select choose enter type sort order
    filter ddl site again new results within word words phrase look go qt kw खोज खोजें suche suchen buscar""".split()
)
_ALL_OF_IT = re.compile(r"search|query|keyword|find|such|zoek|busca|cerca|recherch|szukaj|खोज", re.I)


def from_query(setting: Setting) -> Iterator[Vote]:
    """What was asked for in a field turns up in the column that the field searches."""
    asked = dict(parse_qsl((setting.url or "").partition("?")[2]))
    fields = [field for form in setting.forms for field in form.fields if field.is_typed_in]
    unplaced = None if setting.query in asked.values() else setting.query
    for field in fields:
        value = asked.get(field.name) or field.value or (unplaced if len(fields) == 1 else None)
        is_general = _ALL_OF_IT.search(f"{field.name} {field.label}") and " by " not in f" {field.label.lower()}"
        if value and not is_general and (label := _label_of(field)) and (terms := set(paired_words(value))):
            shares = {
                own: fmean(len(terms & set(paired_words(v))) / len(terms) for v in own.values) * own.share
                for own in setting.texts
            }
            if shares and shares[best := max(shares, key=lambda own: shares[own])] >= 0.6:
                yield Vote(best, label, _OF_QUERY, f'"{value}" was asked for as "{field.label or field.name}"')


def from_choices(setting: Setting) -> Iterator[Vote]:
    """The paper's schema value annotator: a column whose values are among a field's choices holds that field."""
    choices: dict[str, set[str]] = {}
    for field in (field for form in setting.forms for field in form.fields):
        choices.setdefault(_label_of(field), set()).update(map(_plain, field.choices))
    for draft in setting.texts:
        values = [*map(_plain, draft.values)]
        for label, own in choices.items():
            if label and (share := fmean(value in own and not value.isdigit() for value in values)) >= 0.6:
                yield Vote(draft, label, _OF_CHOICES * share, f"{share:.0%} of its values are choices in the form")


def _plain(text: str) -> str:
    return " ".join(paired_words(re.sub(r"\(\d+\)$", "", text)))


def _label_of(field: Field) -> str:
    for said in field.label, field.name:
        own = [
            word
            for word in as_label(said).split("_")
            if word not in _VAGUE and len(word) > 2 and not word[-1].isdigit()
        ]
        if 0 < len(own) <= 2:
            return "_".join(own)
    return ""
