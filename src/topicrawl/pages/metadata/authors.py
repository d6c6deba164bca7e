"""The evidence for who wrote a page."""

import re

from topicrawl.pages.blocks import tidy
from topicrawl.pages.classifier.model import Beliefs
from topicrawl.pages.document import Document
from topicrawl.pages.layout import Block, Layout
from topicrawl.pages.metadata.dates import month_named
from topicrawl.pages.metadata.voting import Ballot, log_scaled
from topicrawl.text.words import STOP_WORDS, paired_words

_METAS = "citation_author article:author sailthru.author parsely-author dc.creator dcterms.creator byl".split()
_MARKED = '[itemprop="author"], [rel="author"], [class*="uthor"], [class*="byline"], [class*="username"]'
_LEAD = re.compile(
    r"(?:^|[\s|•·,])(?:by|von|por|par|door|przez|authors?|autor(?:in)?|text|लेखक|автор)(?:[\s:]+|$)", re.I
)
_END = re.compile(r"[|•·(\n]|\s[\d@]|\s[-–—/]\s|\s(?:on|am|in|at|for|für|published|updated|posted|last)\b", re.I)
_BETWEEN = re.compile(r"\s*(?:[;,&]|\s(?:and|und|et|y|और)\s)\s*")
_NO_NAME = re.compile(
    r"editor|writer|report|correspond|direct|manag|redakt|senior|contrib|founder|[fp]h?oto|bild|image|updat|publish"
    r"|writt|post|follow|share|comment|read|view|member|about|[:©#]",
    re.IGNORECASE,
)
_ACCOUNT = re.compile(r"\b(?:feeds?|wires?|admin\w*|webmaster|rss|syndicat\w+|bot|import\w*)\b", re.IGNORECASE)
_PLACEHOLDERS = frozenset(["unknown", "none", "null", "undefined", "n/a", "author", "your name"])
_LABELLED = re.compile(r"[^\W\d][\w ]{1,25}:(?:\s|$)")
_MAX_WORDS, _MAX_CHARACTERS, _MAX_BLOCKS, _MAX_MARKED = 5, 200, 3, 5
_MIN_CHANCE = 0.01


def author_ballot(document: Document, beliefs: Beliefs) -> Ballot:
    """Several authors are one value, joined by semicolons."""
    declared, blocks, ballot = document.declarations, document.layout.blocks, Ballot()
    ballot.vote(_names(*declared.stated_texts("author")), json_ld=1)
    ballot.vote(_names(*declared.metas("author")), meta=1)
    is_declared = bool(ballot.candidates)
    ballot.vote_for_all((_names(*declared.meta[name]) for name in _METAS if name in declared.meta), other_meta=1)
    ballot.vote_for_all((_names(text) for text in declared.metas("twitter:data1")), card=1)
    chances = beliefs.chances("author")
    for rank, number in enumerate((-chances).argsort()[:_MAX_BLOCKS].tolist()):
        if chances[number] > _MIN_CHANCE:
            _vote_by_block(ballot, blocks[number : number + 2], float(chances[number]), rank)
    if is_declared:
        _vote_by_links(ballot, document.layout)
    else:  # The search costs time, and would add little.
        marked = [node for node in document.tree.css(_MARKED) if node.tag not in ("body", "html", "article", "main")]
        for rank, node in enumerate(marked[:_MAX_MARKED]):
            in_comment = "comment" in (node.attrs.get("class") or "")
            ballot.vote(_names(tidy(node.text(separator=" "))), marked=1 / (1 + rank / 2), in_comment=in_comment)
    people = [key for key, candidate in ballot.candidates.items() if not _ACCOUNT.search(candidate.value)]
    if any(ballot.candidates[key].votes.get("led") for key in people):
        ballot.candidates = {key: ballot.candidates[key] for key in people}
    site = paired_words(" ".join([*declared.metas("og:site_name"), *declared.stated_texts("publisher")]))
    for key, candidate in ballot.candidates.items():
        value, count = candidate.value, candidate.value.count(";") + 1
        candidate.votes |= {
            "full_names": 2 * count <= len(key) <= 3 * count,
            "several": count > 1,
            "lower_case": any(word[0].islower() for word in value.split()),
            "site": set(key) <= set(site),
            "no_name": bool(_NO_NAME.search(value) or STOP_WORDS & set(key) or (len(key) == 1 and month_named(key[0]))),
            "digits": any(map(str.isdigit, key)),
        }
    return ballot


def _vote_by_links(ballot: Ballot, layout: Layout) -> None:
    """A byline that links to its writers beats an account that the page declares and shows nowhere."""
    links = [anchor for anchor in layout.anchors if anchor.attributes.get("rel") == "author"]
    byline = _names(*(tidy("".join(link.parts)) for link in links if link.block == links[0].block))
    if byline:
        shown = " ".join(block.text for block in layout.blocks).casefold()
        for key in list(ballot.candidates):
            if not all(word in shown for word in key):
                del ballot.candidates[key]
        ballot.vote(byline, marked=1)


def _vote_by_block(ballot: Ballot, blocks: list[Block], chance: float, rank: int) -> None:
    """`blocks` are the one that may be a byline, and the next."""
    block, possible = blocks[0], log_scaled(chance)
    if not block.has_text or len(block.text) > 2 * _MAX_CHARACTERS:
        return
    whole, has_lead = _names(block.text), bool(_LEAD.search(block.text))
    if not has_lead and _LABELLED.match(block.text):  # Such as "Source code: parser.py".
        return
    if has_lead and not whole:
        whole = _names(blocks[-1].text)
    ballot.vote(
        whole,
        block=chance,
        part=chance * (len(block.parts) == 1),
        possible=possible,
        led=has_lead * possible,
        likeliest=not rank,
    )
    if len(block.parts) == 1:
        return
    links = [tidy("".join(block.parts[span.first : span.end])) for span in block.spans if span.href]
    ballot.vote_for_all((_names(text) for text in links[:1]), link=chance, possible=possible)
    parts = list(filter(None, (_names(tidy(part)) for part in block.parts[:8])))
    for place, part in enumerate(parts[:3]):
        ballot.vote(part, part=chance / (1 + place), possible=possible, led_part=has_lead * possible * (not place))


def _names(*texts: str) -> str:
    names = []
    for text in texts[:20]:
        text = "" if "://" in text else text[:_MAX_CHARACTERS]
        text = text[lead.end() :] if (lead := _LEAD.search(text)) else text
        parts = [part.strip(" .:") for part in _BETWEEN.split(_END.split(text, maxsplit=1)[0])]
        found = [part for part in parts if len(part) > 1 and len(part.split()) <= _MAX_WORDS]
        found = [part for part in found if part.casefold() not in _PLACEHOLDERS]
        # After a name, a single word or a job is no further author: "Asha Rao, Editor".
        names += found[:1] + [name for name in found[1:] if " " in name and not _NO_NAME.search(name)]
    return "; ".join(dict.fromkeys(names[:1] + [name for name in names[1:] if not _NO_NAME.search(name)]))
