"""Near-duplicate detection on real pages, beside SpotSigs (Theobald, Siddharth and Paepcke, 2008).

Each page's labelled text is set into the templates of two other sites, as a syndicated article is. Positives are a
page and such a copy, and a page and a lightly edited copy: 2% of its words changed, or one paragraph in ten cut.
Negatives are all pairs of different pages of one site, and different texts in one template. Every side is read from
its HTML. SpotSigs reads all of a page's text, as it is meant to, and gets the threshold that suits it best here.

  precision, recall   of topicrawl: its fingerprints, found through their buckets, and then its comparison of the two
"""

import html
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple
from urllib.parse import urlsplit

from common import Row, bag_f1, parser, read_jsonl, tokens, verdict
from selectolax.lexbor import LexborHTMLParser

import topicrawl
from topicrawl.pages.differences import Likeness, Particulars, compare
from topicrawl.pages.fingerprints import Fingerprint, fingerprint
from topicrawl.text.words import STOP_WORDS, paired_words, words

ANTECEDENTS = set("a an the is are was were be been can will have has had do does did".split())
MARK = "TOPICRAWLSLOT"


class Reading(NamedTuple):
    site: str
    fingerprint: Fingerprint
    text: str
    spots: Counter[tuple[str, ...]]


def read(source: str, url: str) -> Reading:
    page = topicrawl.extract(source)
    found = fingerprint(page.title, page.text, paired_words(page.text))
    return Reading(urlsplit(url).netloc, found, page.text, spot_signatures(page.blocks))


def are_duplicates(one: Reading, other: Reading) -> bool:
    """As in a crawl, but with no site's template known."""
    first, second = one.fingerprint, other.fingerprint
    if not (set(first.buckets()) & set(second.buckets()) and first.resemblance(second)):
        return False
    particulars = Particulars(first.title, one.text), Particulars(second.title, other.text)
    return compare(*particulars, is_one_site=one.site == other.site) != Likeness.DISTINCT


def spot_signatures(blocks: list) -> Counter[tuple[str, ...]]:
    """Each antecedent with a chain of the next three words that are no stop words, at a distance of two."""
    found, all_words = Counter(), [word for block in blocks for word in words(block.text)]
    for at, word in enumerate(all_words):
        if word in ANTECEDENTS:
            chain, place = [word], at
            while len(chain) < 4 and (place := place + 2) < len(all_words):
                while place < len(all_words) - 1 and all_words[place] in STOP_WORDS:
                    place += 1
                chain.append(all_words[place])
            found[tuple(chain)] += 1
    return found


def runs_of_four(found: list[str]) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(found[n:] for n in range(4)), strict=False))


def template_of(page: Row) -> str | None:
    """The page with a mark in place of its labelled text, if nearly all of that can be taken out."""
    tree, gold, is_marked = LexborHTMLParser(page["html"]), " ".join(tokens(page["text"])), False
    tree.strip_tags(["script", "style", "title", "meta"])
    for node in tree.css("h1"):
        node.replace_with("")
    lines = {tuple(tokens(line)) for line in page["text"].splitlines()} - {()}
    for node in reversed(tree.css("p, li, h2, h3, h4, h5, h6, td, th, dt, dd, pre, blockquote")):
        own = tokens(node.text(separator=" "))
        if tuple(own) in lines or (len(own) > 2 and (" ".join(own[:6]) in gold or " ".join(own[-6:]) in gold)):
            is_slot = node.tag == "p" and len(own) > 30 and not is_marked
            node.replace_with(MARK * is_slot)
            is_marked |= is_slot
    left, runs = runs_of_four(tokens(tree.text(separator=" "))), runs_of_four(gold.split())
    return tree.html if MARK in (tree.html or "") and (left & runs).total() < 0.05 * runs.total() else None


def set_into(template: str, title: str, paragraphs: list[str]) -> str:
    body = "".join(f"<p>{html.escape(text)}</p>" for text in paragraphs)
    page = template.replace("</head>", f"<title>{html.escape(title)}</title></head>", 1)
    return page.replace(MARK, f"<h1>{html.escape(title)}</h1>{body}")


def edited(paragraphs: list[str], chance: random.Random) -> list[str]:
    if len(paragraphs) >= 10 and chance.random() < 0.5:
        cut = chance.sample(range(len(paragraphs)), len(paragraphs) // 10)
        return [text for n, text in enumerate(paragraphs) if n not in cut]
    pool = " ".join(paragraphs).split()
    return [re.sub(r"\S+", lambda m: chance.choice(pool) if chance.random() < 0.02 else m[0], p) for p in paragraphs]


def pairs(pages: list[Row]) -> Iterator[tuple[str, Reading, Reading]]:
    chance, sites = random.Random(0), defaultdict(list)
    for page in pages:
        sites[urlsplit(page["url"]).netloc].append((page, read(page["html"], page["url"])))
    for own in sites.values():
        for (one, first), (other, second) in combinations(own[:30], 2):
            if bag_f1(tokens(one["text"]), tokens(other["text"])) < 0.9:  # The sets hold a few true duplicates.
                yield "different: one site", first, second
    articles = [(p, reading) for own in sites.values() for p, reading in own if p.get("page_type") in (None, "article")]
    articles = [(page, reading) for page, reading in articles if len(tokens(page["text"])) >= 100]
    templates = [(page["url"], found) for page, _ in articles if (found := template_of(page))]
    latest: dict[str, Reading] = {}
    for page, original in articles:
        title = page.get("title") or original.fingerprint.title
        paragraphs = [line for line in page["text"].splitlines() if line.strip()]
        (url, one), (other_url, other) = chance.sample([own for own in templates if own[0] != page["url"]], 2)
        yield "same: another template", original, (copy := read(set_into(one, title, paragraphs), url))
        yield "same: edited", copy, read(set_into(one, title, edited(paragraphs, chance)), url)
        reprint = read(set_into(other, title, edited(paragraphs, chance)), other_url)
        yield "same: another template and edited", copy, reprint
        if url in latest:
            yield "different: one template", latest[url], copy
        latest[url] = copy


def scores(kinds: list[str], found: list[bool]) -> tuple[float, float]:
    right = sum(is_found for kind, is_found in zip(kinds, found, strict=True) if kind.startswith("same"))
    return right / max(1, sum(found)), right / sum(kind.startswith("same") for kind in kinds)


def main() -> None:
    args = parser(__doc__, "labelled pages").parse_args()
    pages = [page for name in ("wcxb", "fundus", "daniel") for page in read_jsonl(args.data / f"{name}.jsonl.xz")]
    kinds, ours, spots = [], [], []
    for kind, one, other in pairs([p for p in pages if p.get("html") and p.get("text") and p["url"]]):
        kinds.append(kind)
        ours.append(are_duplicates(one, other))
        spots.append((one.spots & other.spots).total() / max(1, (one.spots | other.spots).total()))
    trials = {limit / 20: scores(kinds, [share >= limit / 20 for share in spots]) for limit in range(1, 20)}
    limit = max(trials, key=lambda own: trials[own][0] * trials[own][1] / sum(trials[own]))
    for kind, count in sorted(Counter(kinds).items()):
        rows = [(own, share >= limit) for name, own, share in zip(kinds, ours, spots, strict=True) if name == kind]
        own, peer = map(sum, zip(*rows, strict=True))
        print(f"{kind:36} {count:5} pairs, called duplicates: {own:5}, by SpotSigs {peer:5}")
    print("SpotSigs at {}: precision {:.3f}, recall {:.3f}".format(limit, *trials[limit]))
    verdict(dict(zip(["precision", "recall"], scores(kinds, ours), strict=True)), args.want)


if __name__ == "__main__":
    main()
