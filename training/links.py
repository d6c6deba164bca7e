"""Fits the link model's first weights, by crawling the judge's sites with the real engine and no network.

Only topics that no benchmark has are learnt from, each judged by a model that has not seen it. It needs the cache that
`training/judge.py` has filled, and prints the weights for `focus/link_model.py`.
"""

import random
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean

import numpy as np
from common import judged_without, parser
from judge_sites import WIKI, manual, manuals, path_of, wiki
from replay import budget_for, crawl
from scipy.optimize import brentq, minimize
from sites import PACKAGES

from topicrawl.focus.link_model import SIGNALS, signals_of
from topicrawl.focus.link_scorer import LearnedScorer
from topicrawl.focus.signals import probabilities

_BEST, _OTHERS = 40, 20  # At each fetch, the choice is learnt between so many of the best links and some others.
_FINDS_FOR_HALF = 3
_DECAY = 0.02


def lessons_of(web, labels, text):
    """At each fetch, the signals and the worths of some waiting links; and the share found."""
    choices, seen, waiting, chance = [], set(), {}, random.Random(0)
    score, learn = LearnedScorer.score, LearnedScorer.learn
    leads_to = {
        path: {web.paths[n] for n in links if n >= 0} & labels.on
        for path, links in zip(web.paths, web.links, strict=True)
    }

    def worth(path):
        finds = len(leads_to.get(path, set()) - seen)
        return max(path in labels.on, finds / (finds + _FINDS_FOR_HALF))

    def scoring(scorer, links, yield_at):
        scores = score(scorer, links, yield_at)
        for link, own in zip(links, scores, strict=True):
            seen.add(path := path_of(link.url))
            waiting[path] = own, signals_of(link.url, link.features)
        return scores

    def learning(scorer, link, relevance):
        waiting.pop(path_of(link.url), None)
        ranked = sorted(
            (path for path in waiting if path not in labels.either or worth(path)), key=lambda path: -waiting[path][0]
        )
        rest = ranked[_BEST:]
        paths = [
            *ranked[:_BEST],
            *chance.sample(rest, min(_OTHERS, len(rest))),
            *[own for own in rest if worth(own)][:5],
        ]
        if any(map(worth, paths)):
            choices.append(
                np.array([[*waiting[path][1], worth(path), place < _BEST] for place, path in enumerate(paths)])
            )
        learn(scorer, link, relevance)

    LearnedScorer.score, LearnedScorer.learn = scoring, learning
    try:
        found = labels.on.intersection(crawl(web, text, budget := budget_for(web, labels)))
        return choices, len(found) / min(budget, web.mask(labels.on).sum())
    finally:
        LearnedScorer.score, LearnedScorer.learn = score, learn


def crawls_of(name, data, cache):
    web, found = wiki(data, cache) if name == WIKI else manual(name, PACKAGES, cache), []
    topics = [labels for labels in web.topics if not labels.benchmark and web.mask(labels.on).sum() >= 5]
    for labels in topics[::3] if name == WIKI else topics:
        with judged_without(labels.category or web.package, cache):
            found.append(lessons_of(web, labels, labels.descriptions[-1]))
    print(name, *(f"{share:.2f}" for _, share in found), flush=True)
    return found


def fit(crawls):
    """So that each choice would fall on a link of worth. The bias then makes the best links' scores their log odds."""
    choices = [(choice, 1 / len(own)) for own, _ in crawls for choice in own]
    rows, sizes = np.vstack([choice for choice, _ in choices]), [len(choice) for choice, _ in choices]
    signals, worths, is_best = rows[:, :-2], rows[:, -2], rows[:, -1] == 1
    groups, weights = np.arange(len(sizes)).repeat(sizes), np.array([weight for _, weight in choices])
    weights /= weights.sum()
    first = np.array([signal.weight for signal in SIGNALS.values()])
    decay = _DECAY * np.array([signal.spread for signal in SIGNALS.values()]) ** 2

    def loss(own):
        odds = np.exp(signals @ own)
        totals, gains = np.bincount(groups, odds), np.bincount(groups, odds * worths)
        slopes = weights[groups] * odds * (1 / totals[groups] - worths / gains[groups])
        return weights @ np.log(totals / gains) + decay @ (own - first) ** 2, signals.T @ slopes + 2 * decay * (
            own - first
        )

    fitted = minimize(loss, first, jac=True, bounds=[(0 if weight >= 0 else None, None) for weight in first]).x
    scores = (signals @ fitted)[is_best]
    fitted[-1] += brentq(lambda shift: probabilities(scores + shift).mean() - worths[is_best].mean(), -20, 20)
    return fitted


def main():
    cli = parser(__doc__, "wikispeedia.jsonl.xz and topics.json")
    cli.add_argument("cache", type=Path)
    args = cli.parse_args()
    with get_context("fork").Pool(2) as pool:
        by_site = pool.starmap(crawls_of, [(name, args.data, args.cache) for name in [WIKI, *manuals()]], 1)
    crawls = [own for site in by_site for own in site]
    print(f"found {fmean(share for _, share in crawls):.3f} with today's weights")
    print(*(f"{name} {weight:.1f}" for name, weight in zip(SIGNALS, fit(crawls), strict=True)), sep="  ")


if __name__ == "__main__":
    main()
