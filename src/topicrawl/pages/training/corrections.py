"""The text file in which a user corrects the labels of blocks."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher, get_close_matches

from topicrawl.errors import InputError
from topicrawl.pages.labels import LABELS
from topicrawl.pages.layout import Block
from topicrawl.text.words import paired_words

FORMAT_VERSION = 1
_VERSION_LINE = re.compile(r"#\s*topicrawl labels, format (\d{1,9})")
_GUIDE = (
    "Each line has a block's label and the start of its text. Correct the labels that are wrong, and leave the text as "
    "it is. Put ? for a label that you do not know, or delete the line. Blocks labelled main and heading make up a "
    f"page's text. The others are: {', '.join(LABELS[2:])}."
)
_SHOWN_CHARACTERS, _MATCHED_CHARACTERS = 100, 60


@dataclass(slots=True)
class Corrections:
    """Of one page. Lines find their blocks by their text, so the file outlasts a change in how pages are split."""

    url: str
    lines: list[tuple[str | None, str]] = field(default_factory=list)

    def labels_for(self, blocks: Sequence[Block]) -> list[str | None]:
        said, shown = [_key(text) for _, text in self.lines], [_key(block.text) for block in blocks]
        labels: list[str | None] = [None] * len(blocks)
        runs = SequenceMatcher(None, said, shown, autojunk=False).get_matching_blocks()
        for line, block, size in runs:
            labels[block : block + size] = [label for label, _ in self.lines[line : line + size]]
        if 2 * sum(run.size for run in runs) < len(said):
            raise InputError(f"Most lines under {self.url} are not text of that page. Change only the labels.")
        return labels


def corrections_of(url: str, labelled: Iterable[tuple[str | None, Block]]) -> Corrections:
    return Corrections(
        url, [(label, " ".join(b.text.split())[:_SHOWN_CHARACTERS]) for label, b in labelled if _key(b.text)]
    )


def write_corrections(pages: Iterable[Corrections]) -> str:
    lines = [f"# topicrawl labels, format {FORMAT_VERSION}", *(f"# {line}" for line in textwrap.wrap(_GUIDE, 110))]
    for page in pages:
        lines += ["", f"page {page.url}", *(f"{label or '?':<17} {text}" for label, text in page.lines)]
    return "\n".join(lines) + "\n"


def read_corrections(text: str, source: str) -> list[Corrections]:
    if (version := _VERSION_LINE.search(text)) and int(version[1]) > FORMAT_VERSION:
        raise InputError(f"{source} has format {version[1]}, and this topicrawl reads {FORMAT_VERSION}. Upgrade it.")
    pages: list[Corrections] = []
    for number, line in enumerate(text.splitlines(), 1):
        first, _, rest = " ".join(line.split()).partition(" ")
        label = first.lower()
        if not first or first.startswith("#"):
            continue
        if label == "page":
            pages.append(Corrections(rest))
        elif not pages:
            raise InputError(
                f"{source}, line {number}, comes before any page. `topicrawl blocks sample` makes the file."
            )
        elif label in LABELS or label == "?":
            pages[-1].lines.append((label if label in LABELS else None, rest))
        else:
            choices = " or ".join(get_close_matches(label, LABELS, 1)) or f"one of {', '.join(LABELS)}"
            raise InputError(f"{source}, line {number}: {first[:40]!r} is no label. Write {choices}.")
    pages = [page for page in pages if any(label for label, _ in page.lines)]
    if not pages:
        raise InputError(f"{source} has no labelled block. `topicrawl blocks sample` makes a file to correct.")
    if len({page.url for page in pages}) < len(pages):
        raise InputError(f"{source} has the same page twice. Delete one of the two.")
    return pages


def _key(text: str) -> str:
    return "".join(paired_words(" ".join(text.split())[:_MATCHED_CHARACTERS]))
