"""The judge's features, by name: of a page alone, against its site, and from what is believed of its neighbours."""

import math
from typing import TYPE_CHECKING

import numpy as np

from topicrawl.focus.evidence import Facts, Floats
from topicrawl.focus.subject import Subject
from topicrawl.text.embeddings import unit

if TYPE_CHECKING:  # It needs SciPy, which takes long to import.
    from topicrawl.focus.site import Site

Signals = dict[str, Floats | float]
"""Each has a value for every page, or one for all."""

_BEST_PAGES, _STEPS = 5, 3
_WORDS_A_USE = 400  # In a page so much longer, a term needs one more use for half of its weight.
_AS_THEY_ARE = "closeness wide_closeness margin best_leaf name_closeness name_margin link_density is_glossed".split()
_RELATIVE = ("closeness", "margin", "name_closeness")


def probabilities(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 30))))


def rounded(relevance: Floats) -> Floats:
    """As it is stored. Only the user's word is 0 or 1."""
    return np.asarray(np.clip(np.round(np.asarray(relevance, float), 4), 0.0001, 0.9999))


def alone(subject: Subject, facts: Facts) -> Signals:
    """What needs no other page."""
    signals: Signals = {name: facts[name] for name in _AS_THEY_ARE}
    signals["length"] = np.clip(facts["length"], 3, 9)
    signals |= _matches(facts, np.array([term.weight + 1 for term in subject.terms]), "")
    return signals | {
        "terms": math.log1p(len(subject.terms)),
        "cover": float(subject.cover.max()),
        "breadth": math.log1p(float(subject.cover.sum())),
        "by_examples": subject.shown,
        "by_examples_alone": float(subject.name is None),
        "has_meaning": float(subject.vector.any()),
    }


def against_site(subject: Subject, facts: Facts, site: "Site", own_odds: Floats) -> Signals:
    """`own_odds` are the pages' log odds by themselves. What all of a site has says nothing of one page."""
    spread = (facts["count"] + facts["in_compounds"] + facts["in_title"] > 0).sum(axis=0)
    rarity = np.log((site.size + 2) / (spread + 0.5)) * np.where(spread, 1, 0.3)
    signals = _matches(facts, rarity * np.sqrt([term.weight + 1 for term in subject.terms]), "rare_")
    mean = site.vectors.mean(axis=0)
    usual = unit(mean)
    signals["centred_closeness"] = site.centred @ unit(subject.core - (subject.core @ usual) * usual)
    compared = {name: facts[name] for name in _RELATIVE} | {"own_odds": own_odds}
    compared |= {name: np.asarray(signals[name]) for name in ("rare_parts", "rare_kin", "centred_closeness")}
    for name, values in compared.items():
        signals |= _standing(name, values)
    shares = spread / site.size if len(spread) else np.zeros(1)
    return signals | {
        "own_odds": np.clip(own_odds, -10, 6),
        "cited": np.log1p(site.cited),
        "citing": np.log1p(site.citing),
        "site_size": math.log(min(site.size, 2000)),
        "site_unread": math.log1p(min(site.waiting / site.size, 50)),
        "site_closeness": float(usual @ subject.core),
        "site_sameness": float(np.linalg.norm(mean)),
        "site_margin": float(facts["margin"].mean()),
        "site_words": float(shares.mean()),
        "site_rarest_word": float(shares.min()),
        "site_commonest_word": float(shares.max()),
        "site_known_words": float(np.mean(shares > 0)),
        "site_all_words": float(np.mean(signals["rare_all_kin"])),
        "site_home": float(np.average(probabilities(own_odds), weights=site.cited**2 + 1)),
    }


def among_neighbours(site: "Site", log_odds: Floats) -> Signals:
    """From what is believed of the other pages so far."""
    beliefs = probabilities(log_odds)
    usual = float(beliefs.mean())
    signals: Signals = {"belief": np.clip(log_odds, -10, 6), "site_belief": usual}
    signals |= _standing("belief", log_odds)
    of_best = beliefs / beliefs.max()
    for name, ties in site.ties.items():
        weight, believed, relative = ties.sums(np.column_stack([np.ones(site.size), beliefs, of_best])).T
        has_any = weight > 1e-6
        weight = np.where(has_any, weight, 1)
        signals[name] = np.where(has_any, believed / weight, beliefs)
        signals[f"{name}_of_best"] = np.sqrt(np.clip(np.where(has_any, relative / weight, of_best), 0, 1))
        signals[f"{name}_weight"] = np.log1p(has_any * np.sqrt(weight))
    signals |= _standing("reached", np.log1p(100 * spread_over(site, of_best)))
    # Each page is compared with the best of the others.
    weights = np.exp(log_odds - log_odds.max()) ** 0.5 * (log_odds >= np.sort(log_odds)[-3 * _BEST_PAGES :][0])
    others = np.maximum(weights.sum() - weights, 1e-6)
    for name, rows in ("words_of_best", site.bags), ("meaning_of_best", site.centred):
        likeness = np.clip((rows @ (rows.T @ weights) - weights * (rows * rows).sum(axis=1)) / others, -1, 1)
        signals |= {name: likeness} | _standing(name, likeness)
    return signals


def spread_over(site: "Site", values: Floats) -> Floats:
    """The values after some steps along all ties, which carries them through a chapter that has few of the words."""
    ones = np.ones((site.size, 1))
    totals = [ties.sums(ones) for ties in site.ties.values()]
    scales = [1 / (total + 0.2 * total.mean() + 1e-6) for total in totals]
    weight = sum(total * scale for total, scale in zip(totals, scales, strict=True)) + 0.1
    spread = values[:, None]
    for _ in range(_STEPS):
        moved = sum(ties.sums(spread) * scale for ties, scale in zip(site.ties.values(), scales, strict=True))
        spread = (moved + 0.1 * spread) / weight
    return np.asarray(np.maximum(spread[:, 0], 0))


def _matches(facts: Facts, weights: Floats, prefix: str) -> Signals:
    """How much a page has of the terms, each from 0 to 1."""
    weights = weights / (weights.sum() or 1)
    half = 1 + np.expm1(facts["length"])[:, None] / _WORDS_A_USE
    counts = facts["count"]
    parts = np.maximum(counts, facts["in_compounds"])
    kin = parts + facts["related"]
    strengths, kin_strengths = counts / (counts + half), kin / (kin + 2 * half)
    found = {
        "words": strengths @ weights,
        "parts": parts / (parts + half) @ weights,
        "kin": kin_strengths @ weights,
        "all_kin": np.exp(np.log(kin_strengths + 0.02) @ weights),
        "name_parts": np.maximum(facts["in_name_compound"], facts["in_title"]) @ weights,
        "any_words": np.maximum(np.minimum(counts, 1), facts["in_title"]) @ weights,
        "best_word": (counts / (counts + 4 * half) * weights).max(axis=1, initial=0) / weights.max(initial=1e-6),
        "title_words": facts["in_title"] @ weights,
        "opening_words": facts["in_opening"] @ weights,
        "url_words": facts["in_url"] @ weights,
    }
    return {prefix + name: values for name, values in found.items()}


def _standing(name: str, values: Floats) -> Signals:
    """Each value on a scale from the site's median to its best pages, and where these two are."""
    ordered = np.sort(values)
    median, best = (
        float(ordered[(len(values) - 1) // 2]),
        float(ordered[-min(_BEST_PAGES, 1 + len(values) // 4) :].mean()),
    )
    scale = best - median + 0.1 * abs(best) + 0.03  # Where all pages are about equal, none stands out.
    return {
        f"{name}_standing": np.clip((values - best) / scale, -2, 1),
        f"{name}_median": median,
        f"{name}_best": best,
    }
