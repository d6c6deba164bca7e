"""A wrapper's rules, and their file: JSON with the columns first, for people to edit."""

import json
import os
from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from topicrawl.errors import InputError
from topicrawl.models.files import read_model, write_model
from topicrawl.pages.blocks import tidy
from topicrawl.pages.decoding import decode
from topicrawl.pages.facts import kinds
from topicrawl.records.alignment.columns import Source
from topicrawl.records.alignment.slots import Shape, Slot
from topicrawl.records.alignment.template import Template
from topicrawl.records.alignment.units import Grammar
from topicrawl.records.segmentation.cutting import Pattern
from topicrawl.records.tables import RESERVED, Column

FORMAT, VERSION = "topicrawl wrapper", 1
_HELP = "Change a column's name or type, reorder the columns, or remove one. Leave the rest as it is."
_DAMAGE = (LookupError, AttributeError, TypeError, ValueError, RecursionError)


@dataclass(frozen=True, slots=True)
class Placed:
    column: Column
    source: Source
    share: float
    """Of the records that it was learnt from, those that fill it."""
    example: str


@dataclass(frozen=True, slots=True)
class Rules:
    columns: list[Placed]
    pattern: Pattern
    template: Template
    header: list[str]

    @classmethod
    def empty(cls) -> "Rules":
        return cls([], Pattern("", [], "", [], 1, 0, {}, 1, 0), Template(Grammar(), [], []), [])


def read_wrapper(path: str | os.PathLike[str]) -> Rules:
    return from_json(read_model(path, "wrapper"), str(path))


def write_wrapper(rules: Rules, path: str | os.PathLike[str]) -> None:
    write_model(path, to_json(rules).encode(), "wrapper")


def to_json(rules: Rules) -> str:
    """One line for each column, so that removing one is removing a line."""
    pattern = rules.pattern.moved_to("")
    columns = [
        {"name": (own := asdict(placed.column)).pop("name"), "example": placed.example}
        | {name: value for name, value in own.items() if name != "month_first" or own["type"] == kinds.DATE}
        | {"share": placed.share, **{name: value for name, value in asdict(placed.source).items() if value != ""}}
        for placed in rules.columns
    ]
    shares = {trait: round(share, 3) for trait, share in sorted(pattern.shares.items())}
    parts = {
        "format": FORMAT,
        "version": VERSION,
        "help": _HELP,
        "columns": columns,
        "list": asdict(pattern) | {"path": rules.pattern.path, "shares": shares},
        "header": rules.header,
        "grammar": asdict(rules.template.grammar),
        "words": rules.template.words,
        "slots": [asdict(slot) for slot in rules.template.slots],
    }
    lines = [
        f'  "{name}": {_lines(value) if name in ("columns", "slots") else _line(value)}'
        for name, value in parts.items()
    ]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def from_json(content: str | bytes, source: str) -> Rules:
    try:
        data = json.loads(content if isinstance(content, str) else decode(content, may_declare=False))
    except json.JSONDecodeError as error:
        remedy = "Mend it there. After removing a column, the one that is now last must have no comma after it."
        raise InputError(f"{source}, line {error.lineno}: this is not JSON ({error.msg}). {remedy}") from None
    except RecursionError:
        data = None
    if not isinstance(data, dict) or data.get("format") != FORMAT or not isinstance(data.get("version"), int):
        raise InputError(f"{source} is no wrapper. `topicrawl records --save-wrapper` makes one.")
    if data["version"] > VERSION:
        raise InputError(
            f"{source} has format {data['version']}, and this topicrawl reads up to {VERSION}. Upgrade it."
        )
    try:
        rules = _rules_in(data)
    except _DAMAGE as error:
        raise InputError(f"{source} is damaged ({error!r:.80}). Undo your changes, or learn it anew.") from None
    _check_columns(rules, source)
    return rules


def _line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _lines(values: Any) -> str:
    return "[\n" + ",\n".join(f"    {_line(value)}" for value in values) + "\n  ]"


def _rules_in(data: dict[str, Any]) -> Rules:
    own, grammar = data["list"], data["grammar"]
    shares = {trait: float(share) for trait, share in own["shares"].items()}
    sizes = int(own["length"]), int(own["widest_gap"]), shares, float(own["usual_likeness"]), float(own["characters"])
    pattern = Pattern("", _texts(own["around"]), str(own["head"]), _texts(own["followers"]), *sizes)
    wholes, labels, repeats = (_texts(grammar[name]) for name in ("wholes", "labels", "repeats"))
    slots = [*map(_slot, data["slots"])]
    template = Template(Grammar(wholes, dict(grammar["blends"]), labels, repeats), _texts(data["words"]), slots)
    return Rules([*map(_placed, data["columns"])], pattern.moved_to(str(own["path"])), template, _texts(data["header"]))


def _texts(values: Any) -> list[str]:
    return [*map(str, values)]


def _slot(data: dict[str, Any]) -> Slot:
    shapes = [Shape(str(a), str(b), str(c), str(d), int(size), str(e)) for a, b, c, d, size, e in data["shapes"]]
    if not shapes or any(shape.edges.count(" ") != 1 for shape in shapes):
        raise ValueError("a slot has no sound shape")
    return Slot(shapes, float(data["share"]), _texts(data["separators"]), [*map(_slot, data["parts"])])


def _placed(data: dict[str, Any]) -> Placed:
    known = float(data.get("confidence", 0)), tuple(_texts(data.get("evidence", ()))), bool(data.get("month_first"))
    source = Source(int(data["cell"]), str(data["take"]), str(data.get("prefix", "")), str(data.get("suffix", "")))
    name = tidy(str(data["name"] or "").encode(errors="replace").decode())
    return Placed(
        Column(name, str(data["type"]), *known), source, float(data.get("share", 0)), str(data.get("example", ""))
    )


def _check_columns(rules: Rules, source: str) -> None:
    counts = Counter([*RESERVED, "", *(placed.column.name for placed in rules.columns)])
    for placed in rules.columns:
        name, kind = placed.column.name, placed.column.type
        if counts[name] > 1:
            raise InputError(f"{source}: the column name {name!r} is empty or taken. Give each a name of its own.")
        if kind not in kinds.ALL:
            raise InputError(f"{source}: {name} has the type {kind!r}. Give one of {', '.join(kinds.ALL)}.")
        if not 0 <= placed.source.cell < rules.template.width:
            raise InputError(f"{source}: {name} names a cell that records do not have. Undo your change to it.")
