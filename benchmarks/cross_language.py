"""Topics and pages in other languages. Six of SIB-200's sentences with one label make a page, for travel and health.

For each language, the mean F1 of keeping, and the mean average precision of the ranking by relevance:

  english  the topic is described in English
  own      the topic is given by three example pages in that language, which are then left out

--multilingual uses the extra's model.
"""

import random
from collections import defaultdict
from statistics import fmean

import numpy as np
from common import f1, parser, read_jsonl, verdict

from topicrawl.config.settings import Settings
from topicrawl.focus.examples import Example
from topicrawl.focus.features import page_features
from topicrawl.focus.marks import Marked
from topicrawl.focus.multilingual import DEFAULT_MODEL, MultilingualModel
from topicrawl.focus.settling import settle
from topicrawl.focus.site import Site
from topicrawl.focus.topic import Topic
from topicrawl.text.identification import identify_language

TOPICS = {"health": "health", "travel": "travel and tourism"}
EXAMPLES, SENTENCES = 3, 6


def score(topic, pages, truth):
    """The pages are a site with no links."""
    order = random.Random(0).sample(range(len(pages)), len(pages))
    truth, urls = [truth[n] for n in order], [f"http://site.test/{n:03}" for n in range(len(pages))]
    site = Site(urls, [topic.judge(pages[n]).evidence for n in order], [np.zeros(0)] * len(pages), 0)
    relevances = [own.relevance for own in settle(topic, site, Marked(), Marked(), Settings().min_relevance)]
    kept = [is_on for relevance, is_on in zip(relevances, truth, strict=True) if relevance >= Settings().min_relevance]
    ranked = [truth[n] for n in sorted(range(len(pages)), key=lambda n: -relevances[n])]
    precisions = [sum(ranked[: n + 1]) / (n + 1) for n, is_on in enumerate(ranked) if is_on]
    return f1(sum(kept), len(kept), sum(truth)), fmean(precisions)


def remembering(vector):
    """Each page is judged four times, and the model is slow."""
    known = {}
    return lambda text, *rest: known[text] if text in known else known.setdefault(text, vector(text, *rest))


def main():
    cli = parser(__doc__, "sib200.jsonl.xz")
    cli.add_argument("--multilingual", action="store_true")
    args = cli.parse_args()
    bridge, by_language, figures = None, defaultdict(list), defaultdict(list)
    sentences = defaultdict(list)
    for row in sorted(read_jsonl(args.data / "sib200.jsonl.xz"), key=lambda row: (row["lang"], row["id"])):
        sentences[row["lang"], row["label"]].append(row["text"])
    for (language, label), own in sentences.items():
        count = len(own) // SENTENCES
        by_language[language] += [{"label": label, "text": " ".join(own[n::count][:SENTENCES])} for n in range(count)]
    if args.multilingual:
        bridge = MultilingualModel(DEFAULT_MODEL)
        bridge.vector = remembering(bridge.vector)
    for language, rows in by_language.items():
        pages = [page_features("", row["text"], identify_language(row["text"])) for row in rows]
        scores = defaultdict(list)
        for label, text in TOPICS.items():
            truth = [row["label"] == label for row in rows]
            scores["english"].append(score(Topic([text], bridge=bridge), pages, truth))
            shown = [n for n, is_on in enumerate(truth) if is_on][:EXAMPLES]
            topic = Topic([], examples=[Example.of(pages[n], is_positive=True) for n in shown], bridge=bridge)
            rest = [n for n in range(len(rows)) if n not in shown]
            scores["own"].append(score(topic, [pages[n] for n in rest], [truth[n] for n in rest]))
        means = {
            f"{given}_{name}": fmean(own[n] for own in scores[given])
            for given in scores
            for n, name in enumerate(["f1", "ap"])
        }
        print(language, *(f"{name}={value:.2f}" for name, value in means.items()), flush=True)
        for name, value in means.items() if not language.startswith(("eng", "hin")) else ():
            figures[f"others_{name}"].append(value)
    verdict({name: fmean(values) for name, values in figures.items()}, args.want)


if __name__ == "__main__":
    main()
