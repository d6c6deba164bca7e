"""Search on the Cranfield collection, crawled as a web site, before and after simulated clicks.

  ndcg       nDCG@10 against Cleverdon's judgements
  titles     share of pages that come first when their title is the query
  passages   the same for five words in a row from their text
  clicked    gain in nDCG of every second question, after users have clicked on its results
  others     change in nDCG of the other questions
  noise      change in nDCG of the clicked questions, if users click by position alone

A user looks at rank r with a chance of r to the power -0.7, which is not the bias that the ranking assumes. They click
on 80% of the relevant results that they look at, and on 10% of the others.
"""

import math
import random
from statistics import fmean

from common import Row, crawled, parser, read_jsonl, verdict

import topicrawl

USERS = 20


def gain(hits: list[bool]) -> float:
    return sum(hit / math.log2(rank + 2) for rank, hit in enumerate(hits[:10]))


def is_relevant(hit: topicrawl.Hit, question: Row) -> bool:
    return hit.url.rpartition("/")[2] in question["relevant"]


def ndcg(corpus: topicrawl.Corpus, questions: list[Row]) -> float:
    return fmean(
        gain([is_relevant(hit, own) for hit in corpus.search(own["query"])]) / gain([True] * len(own["relevant"]))
        for own in questions
    )


def simulate(corpus: topicrawl.Corpus, questions: list[Row], if_relevant: float, if_not: float) -> None:
    chance = random.Random(0)
    corpus.history.erase()
    for user in range(USERS):
        for number, question in enumerate(questions):
            hits = corpus.search(question["query"], client=f"{user} {number}")
            for rank, hit in enumerate(hits, 1):
                if chance.random() < rank**-0.7 * (if_relevant if is_relevant(hit, question) else if_not):
                    corpus.history.click(hits.search_id, hit.url)


def known_items(corpus: topicrawl.Corpus) -> dict[str, float]:
    chance = random.Random(0)
    pages = chance.sample([page for page in corpus.pages() if len(page.text.split()) > 30], 300)
    starts = [(page, chance.randrange(15, len(page.text.split()) - 5)) for page in pages]
    queries = {
        "titles": [page.title for page in pages],
        "passages": [" ".join(page.text.split()[start : start + 5]) for page, start in starts],
    }
    return {
        name: fmean([hit.url for hit in corpus.search(q, 1)] == [page.url] for page, q in zip(pages, own, strict=True))
        for name, own in queries.items()
    }


def main() -> None:
    args = parser(__doc__, "the Cranfield collection").parse_args()
    articles = {f"/{own['id']}": (own["title"], own["text"]) for own in read_jsonl(args.data / "documents.jsonl.xz")}
    questions = read_jsonl(args.data / "queries.jsonl.xz")
    clicked, others = questions[::2], questions[1::2]
    with crawled(articles) as (corpus, _):
        figures = {"ndcg": ndcg(corpus, questions), **known_items(corpus)}
        before = ndcg(corpus, clicked), ndcg(corpus, others)
        simulate(corpus, clicked, 0.8, 0.1)
        figures |= {"clicked": ndcg(corpus, clicked) - before[0], "others": ndcg(corpus, others) - before[1]}
        simulate(corpus, clicked, 0.3, 0.3)
        figures["noise"] = ndcg(corpus, clicked) - before[0]
    verdict(figures, args.want)


if __name__ == "__main__":
    main()
