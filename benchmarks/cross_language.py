"""Topics and pages in other languages: SIB-200's sentences, each judged as a page, for the topics travel and health.

For each language, the mean F1 of keeping, and the mean average precision of the ranking by relevance:

  english  the topic is described in English
  own      the topic is given by five example sentences in that language, which are then left out

--multilingual uses the extra's model. A single sentence is a far harder case than a page.
"""

from collections import defaultdict
from statistics import fmean

from common import f1, parser, read_jsonl, verdict

from topicrawl.engine.settings import Settings
from topicrawl.focus.bridge import DEFAULT_MODEL, Bridge
from topicrawl.focus.examples import Example
from topicrawl.focus.features import page_features
from topicrawl.focus.topic import Topic
from topicrawl.text.identification import identify_language
from topicrawl.text.words import words

TOPICS = {"health": "health", "travel": "travel and tourism"}
EXAMPLES = 5


def score(topic, pages, truth):
    relevances = [topic.judge(page).relevance for page in pages]
    kept = [is_on for relevance, is_on in zip(relevances, truth, strict=True) if relevance >= Settings().min_relevance]
    ranked = [truth[n] for n in sorted(range(len(pages)), key=lambda n: (-relevances[n], n * 7919 % len(pages)))]
    precisions = [sum(ranked[: n + 1]) / (n + 1) for n, is_on in enumerate(ranked) if is_on]
    return f1(sum(kept), len(kept), sum(truth)), fmean(precisions)


def main():
    cli = parser(__doc__, "sib200.jsonl.xz")
    cli.add_argument("--multilingual", action="store_true")
    args = cli.parse_args()
    bridge, by_language, figures = None, defaultdict(list), defaultdict(list)
    for row in read_jsonl(args.data / "sib200.jsonl.xz"):
        by_language[row["lang"]].append(row)
    if args.multilingual:
        bridge = Bridge(DEFAULT_MODEL)
    for language, rows in by_language.items():
        pages = [page_features("", words(row["text"]), identify_language(row["text"])) for row in rows]
        if bridge:  # Many at once, for speed.
            known = dict(
                zip([page.opening for page in pages], bridge.vectors([page.opening for page in pages]), strict=True)
            )
            bridge.vectors = lambda texts, known=known: [known[text] for text in texts]
        scores = defaultdict(list)
        for label, text in TOPICS.items():
            truth = [row["label"] == label for row in rows]
            scores["english"].append(score(Topic([text], bridge=bridge), pages, truth))
            shown = [n for n, is_on in enumerate(truth) if is_on][:EXAMPLES]
            topic = Topic([], examples=[Example.of(pages[n], is_positive=True) for n in shown], bridge=bridge)
            rest = [n for n in range(len(rows)) if n not in shown]
            scores["own"].append(score(topic, [pages[n] for n in rest], [truth[n] for n in rest]))
        if bridge:
            del bridge.vectors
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
