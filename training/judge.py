"""Trains the judge on Debian's manuals and on Wikispeedia, and cross-validates it.

Three models are trained without a third of the sites and subjects each. They give the figures, and the beliefs that the
weights of marks are fitted to. They are left in the cache, for `benchmarks/sites.py --left-out`. The fourth model has
seen everything, and ships. Needs PyTorch and Debian's apt, and takes about twenty minutes on two cores.
"""

import json
import zlib
from collections import defaultdict
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from common import parser
from judge_marks import THRESHOLD, as_stored, fit_marks, misdescribed, taught
from judge_network import fit_network
from judge_plain_sites import of_subjects, of_taxonomy
from judge_samples import Sampler
from judge_sites import manual, manuals, wiki
from sites import PACKAGES

import topicrawl
from topicrawl.focus.judge_model import tempered
from topicrawl.focus.signals import against_site, alone, among_neighbours, probabilities
from topicrawl.models.network import Network, table_of

SHIPPED = Path(topicrawl.__file__).parent / "focus/judge.json"
# Translations of one site are in one fold.
FOLDS = [
    "python3.11-doc wireshark-doc weka-doc libfftw3-doc python-flask-doc zsh-doc".split(),
    "postgresql-doc-15 installation-guide-amd64 python-sklearn-doc python-celery-doc python-pygame-doc".split(),
    "git-doc gimp-help-de gimp-help-ja apache2-doc python-sympy-doc python-scrapy-doc postfix-doc".split(),
]
_ROUNDS = 2
SAMPLES = []  # The workers inherit them.


def fold_of(group):
    """A subject goes with those below it."""
    listed = [number for number, packages in enumerate(FOLDS) if group in packages]
    return listed[0] if listed else zlib.crc32("/".join(group.split("/")[:3]).encode()) % len(FOLDS)


def train_without(fold):
    """Returns the networks, and their log odds for all samples."""
    torch.set_num_threads(1)
    steady = [alone(sample.subject, sample.facts) for sample in SAMPLES]
    network, log_odds = fit_round(fold, steady, [sample.facts["closeness"] for sample in SAMPLES])
    networks, by_themselves = [network], log_odds
    for sample, signals, own in zip(SAMPLES, steady, log_odds, strict=True):
        signals |= against_site(sample.subject, sample.facts, sample.site, own)
    for _ in range(_ROUNDS):
        rows = zip(SAMPLES, steady, log_odds, strict=True)
        network, log_odds = fit_round(fold, [own | among_neighbours(s.site, odds) for s, own, odds in rows], log_odds)
        networks.append(network)
    return networks, list(map(tempered, by_themselves, log_odds))


def fit_round(fold, signals, scores):
    names, parts = list(signals[0]), []
    for sample, own, score in zip(SAMPLES, signals, scores, strict=True):
        if fold_of(sample.group) != fold:
            places, weights = sample.telling_pages(score)
            parts.append((table_of(own, names, sample.site.size)[places], sample.on[places], weights))
    is_of_site = [np.ndim(signals[0][name]) == 0 for name in names]
    fitted = fit_network(names, *map(np.concatenate, zip(*parts, strict=True)), is_of_site)
    network = Network.from_json(fitted)
    return fitted, [network.log_odds(own, sample.site.size) for sample, own in zip(SAMPLES, signals, strict=True)]


def marks_without(fold, unseen):
    chosen = [n for n, sample in enumerate(SAMPLES) if fold_of(sample.group) != fold and is_for_marks(n, sample)]
    samples, log_odds = [SAMPLES[n] for n in chosen], [unseen[n] for n in chosen]
    amiss = list(misdescribed(samples, log_odds))
    return fit_marks([*samples, *(sample for sample, _ in amiss)], [*log_odds, *(odds for _, odds in amiss)])


def is_for_marks(number, sample):
    """They are slow, so most kinds of sample are thinned out."""
    return (
        sample.site.size >= 5
        and number % {"whole": 1, "focused": 2, "harvest": 2, "plain": 5}.get(sample.kind, 12) == 0
    )


def f1_of(sample, relevance):
    kept = (relevance >= THRESHOLD) & sample.counts
    return 2 * (kept & sample.on).sum() / (kept.sum() + sample.on.sum() + sample.missed)


def report(unseen, marks):
    """The share kept where all or nothing is on topic, and else the F1. A star is for the benchmarks' topics."""
    figures = defaultdict(list)
    for sample, log_odds in zip(SAMPLES, unseen, strict=True):
        relevance, kind = probabilities(log_odds), sample.kind + "*" * bool(sample.benchmark)
        if kind == "plain" and not sample.on.any():
            figures["plain_stray"].append(np.mean(relevance >= THRESHOLD))
        elif kind in ("all", "stray"):
            figures[kind].append(np.mean(relevance >= THRESHOLD))
        elif sample.on.any():
            figures[kind].append(f1_of(sample, relevance))
        if sample.kind == "whole":
            *_, (_, _, after) = taught(sample, as_stored(log_odds), marks[fold_of(sample.group)])
            figures[f"taught_{kind}"].append(f1_of(sample, after))
            figures[f"worse_{kind}"].append(f1_of(sample, after) < f1_of(sample, relevance) - 0.05)
    print(*(f"{kind} {np.mean(values):.3f}" for kind, values in sorted(figures.items())), sep="  ")
    beliefs = np.concatenate([probabilities(odds)[s.counts] for s, odds in zip(SAMPLES, unseen, strict=True)])
    truth, bands = np.concatenate([s.on[s.counts] for s in SAMPLES]), np.minimum(4, (5 * beliefs).astype(int))
    print("On topic, by fifths of relevance:", *(f"{truth[bands == band].mean():.2f}" for band in range(5)))


def train(cache):
    folds = [*range(len(FOLDS)), None]
    with get_context("fork").Pool(2) as pool:
        networks, log_odds = zip(*pool.map(train_without, folds, 1), strict=True)
        unseen = [log_odds[fold_of(sample.group)][number] for number, sample in enumerate(SAMPLES)]
        marks = pool.starmap(marks_without, [(fold, unseen) for fold in folds], 1)
    paths = [*(cache / f"without-{fold}.json" for fold in folds[:-1]), SHIPPED]
    for path, own, weights in zip(paths, networks, marks, strict=True):
        text = json.dumps({"networks": own, "marks": weights}, separators=(",", ":"))
        path.write_text(text.replace('],"', '],\n"') + "\n", encoding="utf-8")
    (cache / "folds.json").write_text(json.dumps({sample.group: fold_of(sample.group) for sample in SAMPLES}))
    report(unseen, marks)


def main():
    cli = parser(__doc__, "wikispeedia.jsonl.xz and topics.json")
    cli.add_argument("cache", type=Path, help="a folder for the pages as they were read, and for the three models")
    args = cli.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    for name in manuals():
        SAMPLES.extend(Sampler(manual(name, PACKAGES, args.cache)).samples())
    web = wiki(args.data, args.cache)
    SAMPLES.extend([*Sampler(web).samples(), *of_subjects(web), *of_taxonomy()])
    train(args.cache)


if __name__ == "__main__":
    main()
