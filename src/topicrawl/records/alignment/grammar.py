"""Learns from a list's records what is one unit in them, what merely stresses words, and what is a label."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import chain, pairwise
from statistics import fmean

from topicrawl.pages.facts import kinds
from topicrawl.records.alignment.units import HIGHLIGHT, Grammar, Splitter, Unit, is_emphasised, is_repeat, trimmed
from topicrawl.records.segmentation.cutting import Span
from topicrawl.records.segmentation.tree import TEXT, Node
from topicrawl.text.words import STOP_WORDS

Sample = list[tuple[Splitter, Span]]
_BEFORE_COLON = re.compile(r"(?<![^\s(\[|])((?:[^\s\d:|,;()\[\]·•]{1,24} ){0,2}[^\s\d:|,;()\[\]·•]{1,24} ?:)(?!//)")
_LABELLING = re.compile(r"label|sr-only|screen-?reader|hidden|offscreen|caption|key", re.I)
_MIN_PROSE = 60  # Characters, on average, of a place that is taken whole.
_REGULAR = 0.7  # The share of records that must agree on something for it to be the template's.


def learn_grammar(sample: Sample) -> Grammar:
    grammar = Grammar(wholes=_wholes(sample), blends=_blends(sample))
    grammar = replace(grammar, labels=_labels([splitter.runs(span, grammar) for splitter, span in sample]))
    return replace(grammar, repeats=_repeats([splitter.units(span, grammar) for splitter, span in sample]))


def _texts(splitter: Splitter, span: Span) -> list[Node]:
    return [leaf for leaf in splitter.leaves[span.first : span.end] if leaf.tag == TEXT]


def _wholes(sample: Sample) -> list[str]:
    """Places with long text, in which nothing comes regularly: posts, reviews and lists of features."""
    inside: dict[str, dict[Span, list[tuple[str, Node]]]] = defaultdict(lambda: defaultdict(list))
    for splitter, span in sample:
        for leaf in _texts(splitter, span):
            look = splitter.look(leaf, span)
            for node in leaf.lineage(span.parent)[1:]:
                if node.end - node.first < span.end - span.first:
                    inside[splitter.places.of(node, span.parent)][span].append((look, leaf))
    wholes: list[str] = []
    for place in sorted(inside, key=len):
        contents = list(inside[place].values())
        if len(contents) < 2 or any(place.startswith(f"{whole}/") for whole in wholes):
            continue
        is_long = fmean(sum(len(leaf.text) for _, leaf in own) for own in contents) >= _MIN_PROSE
        if is_long and not _has_template(contents):
            wholes.append(place)
    return wholes


def _has_template(contents: list[list[tuple[str, Node]]]) -> bool:
    needed = max(2, _REGULAR * len(contents))
    counts = Counter(pair for own in contents for pair in Counter(look for look, _ in own).items())
    regular = {look: count for (look, count), holders in counts.items() if holders >= needed and count < 5}
    sizes: Counter[str] = Counter()
    linked: Counter[str] = Counter()
    for own in contents:
        for look, leaf in own:
            sizes[look] += len(leaf.text)
        linked.update({look for look, leaf in own[:1] if leaf.link})
    # The one look of plain paragraphs is no template, though most of them may have it just once.
    if len(regular) == 1 == sum(regular.values()) and sizes[next(iter(regular))] > _MIN_PROSE * len(contents):
        regular = {look: 1 for look in regular if linked[look]}
    signs = Counter(chain.from_iterable({*map(_sign, (leaf for _, leaf in own))} - {""} for own in contents))
    return bool(regular) or any(count >= needed for count in [*signs.values(), *linked.values()])


def _sign(leaf: Node) -> str:
    """What a template leaves in text: a label, or a value of some kind."""
    if label := _BEFORE_COLON.match(leaf.text):
        return label[0]
    return "" if (kind := kinds.kind_of(trimmed(leaf.text))) == kinds.TEXT else kind


def _blends(sample: Sample) -> dict[str, bool]:
    records = [(splitter, span, _texts(splitter, span)) for splitter, span in sample]
    holders = Counter(text for _, _, leaves in records for text in {leaf.text for leaf in leaves})
    uses: dict[str, list[tuple[Node, bool, bool]]] = defaultdict(list)

    def runs_on(leaf: Node, other: Node | None, edge: int) -> bool:
        if other is None or other.line != leaf.line or leaf.text.endswith(":"):
            return False
        is_joined = other.text[edge] in "/._" and not (leaf if edge else other).is_spaced
        if not (other.text[edge].isalpha() or (is_joined and "/" in other.text)):
            return False
        is_around = other.parent is leaf.parent or (leaf.parent is not None and other.parent is leaf.parent.parent)
        return is_around and holders[other.text] <= max(1, 0.3 * len(sample)) and not _BEFORE_COLON.match(other.text)

    for splitter, span, leaves in records:
        for before, leaf, after in zip([None, *leaves], leaves, [*leaves[1:], None], strict=False):
            if is_emphasised(leaf) or (leaf.parent and not leaf.parent.is_block):
                uses[splitter.look(leaf, span)].append((leaf, runs_on(leaf, before, -1), runs_on(leaf, after, 0)))
    verdicts = {look: _only_stresses(own, len(sample)) for look, own in uses.items()}
    return {look: blends for look, blends in verdicts.items() if blends != is_emphasised(uses[look][0][0]) or blends}


def _only_stresses(uses: list[tuple[Node, bool, bool]], records: int) -> bool:
    leaf = uses[0][0]
    if "mark" in leaf.style.split() or HIGHLIGHT.search(leaf.name):
        return True
    if (
        not is_emphasised(leaf)
        and leaf.parent
        and fmean(own.parent is not None and own.parent.end - own.parent.first > 1 for own, _, _ in uses) > 0.2
    ):
        return False  # It is the text that has the stresses in it.
    before, after = fmean(use[1] for use in uses), fmean(use[2] for use in uses)
    texts = Counter(own.text.casefold() for own, _, _ in uses)
    is_repetitive = len(texts) <= len(uses) / 2
    if is_repetitive and is_emphasised(leaf) and leaf.link is leaf.parent and not leaf.text.endswith(":"):
        return True
    if (is_repetitive and not leaf.link) or len(uses) < records / 2:
        return max(before, after) > 0.15
    return min(before, after) > 0.15 or (max(before, after) > 0.15 and len(uses) > 1.3 * records)


def _labels(records: list[list[Unit]]) -> list[str]:
    marked: Counter[str] = Counter()
    bare: Counter[str] = Counter()
    for runs in records:
        texts = [run for run in runs if run.leaf.tag == TEXT and trimmed(run.text)]
        marked.update({label for run in texts for label in _marked_labels(run)})
        bare.update({trimmed(run.text) for run, after in pairwise(texts) if _may_label(run, after)})
    needed = max(2, 0.2 * len(records))
    common = {label for label, count in marked.items() if count >= needed}
    # Of "Modified:" and "Last Modified:", the longer is the label if it accounts for the shorter.
    parts = {label.partition(" ")[2] for label in common if marked[label] >= 0.9 * marked[label.partition(" ")[2]]}
    whole = {
        label
        for label in common - parts
        if marked[label] >= 0.9 * marked[label.partition(" ")[2]] or label.split()[0][0].isupper()
    }
    return sorted(whole | {label for label, count in bare.items() if count >= needed})


def _marked_labels(run: Unit) -> list[str]:
    if run.is_whole or (run.leaf.link and not run.leaf.link.is_block and not run.text.endswith(":")):
        return []
    labels = []
    for match in _BEFORE_COLON.finditer(run.text[:1000]):
        own = match[1].removesuffix(" :").split()
        ending = " :" * match[1].endswith(" :")
        follows_label = run.text[: match.start()].rstrip().endswith(":")
        first = max(
            [int(follows_label), *(n + 1 for n, word in enumerate(own) if not word[0].isalpha() or word[-1] == ".")]
        )
        labels += [" ".join(own[n:]) + ending for n in range(min(first, len(own) - 1), len(own))]
    return labels


def _may_label(run: Unit, after: Unit) -> bool:
    """Whether a unit without a colon names the next, as "by" and a `dt` do."""
    text, parent = trimmed(run.text), run.leaf.parent
    if len(text) > 30 or text.count(" ") > 2 or any(map(str.isdigit, text)) or parent is None or ":" in text:
        return False
    if run.leaf.link and not run.leaf.link.is_block:
        return False
    if parent.tag in ("dt", "th", "label") or _LABELLING.search(parent.attributes.get("class") or ""):
        is_value = after.leaf.parent is not None and after.leaf.parent.tag not in ("dt", "th")
        return is_value and parent.parent is not None and after.leaf.first < parent.parent.end
    return (run.leaf.line == after.leaf.line or text.lower() == "by") and text.split()[-1].lower() in STOP_WORDS - {
        "and",
        "or",
    }


def _repeats(records: list[list[Unit]]) -> list[str]:
    lengths: dict[str, list[int]] = defaultdict(list)
    listed = set()
    for units in records:
        for last, unit in zip([None, *units], units, strict=False):
            look = f"{unit.place}|{unit.style}"
            if last and is_repeat(last, unit):
                lengths[look][-1] += 1
                if unit.leaf.link and last.leaf.line == unit.leaf.line and _is_alike(last.href, unit.href):
                    listed.add(look)
            elif unit.kind == kinds.TEXT:
                lengths[look].append(1)
    counts = {look: Counter(own) for look, own in lengths.items()}
    return sorted(
        look
        for look, own in counts.items()
        if len(own) > (1 if look in listed or "/li" in look[-30:] else 2)
        and (look in listed or max(own.values()) < 0.8 * own.total())
    )


def _is_alike(href: str, other: str) -> bool:
    """Whether two links differ only in their last step or in their values, as those of tags do."""

    def stem(own: str) -> tuple[str, list[str]]:
        path, _, query = own.partition("?")
        return path if query else path.rstrip("/").rpartition("/")[0], re.findall(r"(\w+)=", query)

    return href != other and stem(href) == stem(other)
