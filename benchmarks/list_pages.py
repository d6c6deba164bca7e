"""Which pages a crawl takes for list pages, by the steps that its readers take.

articles   share of articles that are taken for list pages; sets without page types count as all articles
unseen     the same on the sets that the block model was not trained on
listings   share of listing and collection pages that are
results    share of the result pages in the folder `records` that are
ms         CPU time of the first, cheap step for one page
"""

import base64
import time
from collections import defaultdict
from statistics import fmean

from common import Row, parser, read_jsonl, stem, verdict

import topicrawl
from topicrawl.pages.decoding import decode
from topicrawl.records.crawled import page_records
from topicrawl.records.segmentation.recognition import list_sign

UNSEEN = ("daniel", "cleaneval")
NOT_ONLY_ARTICLES = ("kreuzer",)  # Popular and random pages of any type, which the set does not state.
KINDS = {"article": "articles", "listing": "listings", "collection": "listings"}


def is_taken(page: Row, times: list[float]) -> tuple[bool, bool]:
    """By the cheap step, and in the end."""
    html = page["html"] if "html" in page else decode(base64.b64decode(page["html_b64"]))
    url = page.get("url") or "http://example.org/"
    read = topicrawl.extract(html, url)
    start = time.process_time()
    sign = list_sign(read.blocks, read.declarations)
    times.append(1000 * (time.process_time() - start))
    return bool(sign), bool(sign and page_records(html, url, sign, [], may_learn=True))


def main() -> None:
    args = parser(__doc__, "data, with pages and records in it").parse_args()
    figures: dict[str, list[float]] = defaultdict(list)
    for path in sorted([*args.data.glob("pages/*.jsonl.xz"), *args.data.glob("records/*.jsonl.xz")]):
        taken = defaultdict(list)
        for page in read_jsonl(path) if stem(path) not in NOT_ONLY_ARTICLES else ():
            if kind := "results" if "records" in page else KINDS.get(page.get("page_type", "article")):
                taken[kind].append(is_taken(page, figures["ms"]))
        for kind, own in taken.items():
            first, final = zip(*own, strict=True)
            print(f"{stem(path):12} {len(own):5} {kind:9} first step {fmean(first):.3f}  taken {fmean(final):.3f}")
            figures[kind] += final
            figures["unseen"] += final * (stem(path) in UNSEEN)
    verdict({name: fmean(values) for name, values in figures.items()}, args.want)


if __name__ == "__main__":
    main()
