"""Fits how far marks move other pages, by playing a user who answers the crawl's questions."""

import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize

from topicrawl.config.settings import Settings
from topicrawl.focus.marks import Marked, mark_signals, moved, worth_asking
from topicrawl.focus.signals import probabilities, rounded
from topicrawl.models.network import table_of

THRESHOLD = Settings().min_relevance
_QUESTIONS, _PASSES, _DECAY = 10, 2, 2e-4
_UNASKED = 0.3  # The share of the marks that a user makes unasked.


def taught(sample, log_odds, weights, chance=None):
    """Yields the marks and the relevances after each answer. An either-way page is marked on topic."""
    on, off, relevance = [], [], probabilities(log_odds)
    for _ in range(min(_QUESTIONS, sample.site.size)):
        worths = worth_asking(sample.site, relevance, THRESHOLD)
        if chance and chance.random() < _UNASKED:
            worths = np.array([chance.random() for _ in worths]) * np.where(sample.on | (relevance > 0.2), 1, 0.1)
        worths[on + off] = -1
        page = int(worths.argmax())
        (on if sample.on[page] or not sample.counts[page] else off).append(page)
        relevance = probabilities(moved(sample.site, log_odds, Marked(on), Marked(off), weights))
        relevance[on], relevance[off] = 1, 0
        yield Marked(list(on)), Marked(list(off)), relevance


def volunteered(sample, log_odds, chance):
    """Marks of one kind, as of a user who looks through the kept pages or the others, or marks a whole section."""
    is_on = chance.random() < 0.3
    ranked = [page for page in np.argsort(-log_odds).tolist() if sample.on[page] == is_on and sample.counts[page]]
    pool = ranked[: chance.choice([5, 15, 60, len(ranked)])]
    pages = Marked(chance.sample(pool, min(len(pool), chance.choice([1, 2, 4, 8, 20]))))
    return (pages, Marked()) if is_on else (Marked(), pages)


def misdescribed(samples, all_log_odds):
    """Samples and log odds of users who meant less than they said, or more. Only their marks can put that right."""
    chance, pairs = random.Random(0), list(zip(samples, all_log_odds, strict=True))
    for (one, odds), (other, other_odds) in pairwise(pairs):
        if one.kind == "plain" and one.on.any():
            yield replace(one, on=np.zeros_like(one.on)), odds
        elif one.site is other.site and not (one.on & other.on).any() and chance.random() < 0.5:
            counts = one.counts & other.counts
            yield replace(one, counts=counts), np.maximum(odds, other_odds)
            yield replace(one, counts=counts, on=one.on | other.on), odds


def as_stored(log_odds):
    relevance = rounded(probabilities(log_odds))
    return np.log(relevance / (1 - relevance))


def fit_marks(samples, all_log_odds):
    """The log odds must be from models that have not seen these samples, so that they err as they will for users."""
    names = list(mark_signals(samples[0].site, all_log_odds[0], Marked([0]), Marked([0])))
    weights, chance, parts = dict.fromkeys(names, 0.05), random.Random(0), []
    for _ in range(_PASSES):
        for sample, log_odds in zip(samples, map(as_stored, all_log_odds), strict=True):
            steps = list(taught(sample, log_odds, weights, chance))
            for on, off, *_ in chance.choice(steps[:3]), steps[-1], volunteered(sample, log_odds, chance):
                signals = dict.fromkeys(names, 0.0) | mark_signals(sample.site, log_odds, on, off)
                places, shares = sample.telling_pages(log_odds)
                shares[np.isin(places, [*on.places, *off.places])] = 0
                table = table_of(signals, names, sample.site.size)[places]
                parts.append((table, log_odds[places], sample.on[places], shares))
        weights = dict(zip(names, _fit(*map(np.concatenate, zip(*parts, strict=True))), strict=True))
    return weights


def _fit(table, offsets, truth, weights):
    weights = weights / weights.sum()

    def loss(coefficients):
        log_odds = offsets + table @ coefficients.astype(np.float32)
        value = weights @ (np.logaddexp(0, log_odds) - truth * log_odds) + _DECAY * coefficients @ coefficients
        errors = (weights * (probabilities(log_odds) - truth)).astype(np.float32)
        return value, table.T @ errors + 2 * _DECAY * coefficients

    count = table.shape[1]
    return minimize(loss, np.zeros(count), jac=True, bounds=[(0, None)] * count).x.round(3).tolist()
