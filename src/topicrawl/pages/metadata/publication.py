"""The evidence for the day on which a page was published."""

import re
from functools import lru_cache, partial

from topicrawl.pages.blocks import join_lines
from topicrawl.pages.classifier.model import Beliefs
from topicrawl.pages.document import Document
from topicrawl.pages.layout import CODE, Block
from topicrawl.pages.metadata.dates import dates_in
from topicrawl.pages.metadata.voting import Ballot, log_scaled

_PUBLISHED_META = re.compile(r"publi(?!sher)|pub.?date|issued|creat(?:ed|ion)|date$")
_MODIFIED_META = re.compile(r"modifi|update|lastmod|revis")
_IN_SCRIPT = re.compile(r"""ublish\w{0,12}\\?["']?\s?[:=]\s?\\?["']([^"'<]{8,40})""")
_IN_URL = re.compile(r"(?<!\d)((?:19|20)\d\d)([/-]?)(\d\d)\2(\d\d)(?!\d)")
_UPDATE = re.compile(r"updat|modif|aktualis|geändert|revised|edited|अपडेट", re.IGNORECASE)
_SHORT, _EDGE = 160, 80  # Of a block that is not short, only the first and last characters are searched.
_SENTENCE, _MIN_CHANCE_IN_PROSE = 60, 0.2
_FEW_BLOCKS, _MAX_BLOCKS, _MAX_DATED_BLOCKS, _MAX_TIMES = 3, 40, 4, 4


def date_ballot(document: Document, url: str | None, beliefs: Beliefs) -> Ballot:
    declared, ballot = document.declarations, Ballot()
    read = partial(dates_in, month_first=declared.language.lower() in ("en", "en-us", "en_us", ""))

    def vote(texts: list[str], kind: str) -> None:
        ballot.vote_for_all([date for text in texts for date in read(text[:_SHORT])[:1]][:1], **{kind: 1})

    vote(declared.metas("article:published_time"), "open_graph")
    vote(declared.stated_texts("datePublished"), "json_ld")
    vote(declared.stated_texts("dateCreated") + declared.stated_texts("uploadDate"), "created")
    metas = [(_kind_of_meta(name), values) for name, values in declared.meta.items()]
    for kind, values in metas:
        if kind == "meta":
            vote(values, kind)
    if not ballot.candidates and (match := _IN_SCRIPT.search(document.source)):
        vote([match[1]], "script")
    vote(declared.stated_texts("dateModified"), "modified")
    vote([value for kind, values in metas if kind == "modified" for value in values], "modified")
    for kind, addresses in ("url", [url or "", *declared.metas("og:url")]), ("image", declared.metas("og:image")):
        vote([f"{y}-{m}-{d}" for address in addresses for y, _, m, d in _IN_URL.findall(address)], kind)
    vote(declared.times[:1], "first_time")
    for text in dict.fromkeys(declared.times[:_MAX_TIMES]):
        vote([text], "time")
    _vote_by_blocks(ballot, document, beliefs, read)
    if dates := sorted(candidate.value for candidate in ballot.candidates.values()):
        ballot.vote(dates[0], earliest=1)
        ballot.vote(dates[-1], latest=1)
    return ballot


@lru_cache(maxsize=2000)
def _kind_of_meta(name: str) -> str | None:
    if _MODIFIED_META.search(name):
        return "modified"
    return "meta" if _PUBLISHED_META.search(name) and name != "article:published_time" else None


def _vote_by_blocks(ballot: Ballot, document: Document, beliefs: Beliefs, read: "partial[list[str]]") -> None:
    blocks, chances, found = document.layout.blocks, beliefs.chances("date"), 0
    start = int((beliefs.body > 0.5).argmax()) if blocks else 0
    # A date that the page declares needs only the likeliest blocks to confirm or to beat it.
    most = _FEW_BLOCKS if ballot.candidates else _MAX_BLOCKS
    for number in dict.fromkeys([*(-chances).argsort()[:most].tolist(), *range(start, len(blocks))[:3]]):
        text = _without_code(blocks[number])
        is_prose = blocks[number].label == "main" and len(text) > _SENTENCE and chances[number] < _MIN_CHANCE_IN_PROSE
        if is_prose and not 0 <= number - start < 2:
            continue  # It tells of some event, where a text's opening may well have its own date.
        if found >= _MAX_DATED_BLOCKS and not 0 <= number - start < 3:
            continue
        dates = read(text if len(text) <= _SHORT else f"{text[:_EDGE]} | {text[-_EDGE:]}")
        for place, date in enumerate(dates[:2]):
            chance = float(chances[number]) / (1 + place)
            near, is_update = 1 / (1 + abs(number - start) / 4), bool(_UPDATE.search(text[:_SHORT]))
            ballot.vote(date, shown=1, believed=chance, possible=log_scaled(chance), near=near, likeliest=not found)
            ballot.vote(date, update=is_update and place == len(dates) - 1, in_prose=len(text) > _SHORT)
            found += 1


def _without_code(block: Block) -> str:
    """A date in code is an example."""
    if block.box.tag == "pre":
        return ""
    in_code = {place for span in block.spans if span.mark == CODE for place in range(span.first, span.end)}
    if not in_code:
        return block.text
    return join_lines("".join(" | " if place in in_code else part for place, part in enumerate(block.parts)))
