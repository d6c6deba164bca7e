"""How the user's marks move other pages.

Every signal grows with each further mark of its own kind and does not depend on the other kind, and no weight is below
zero. So a mark on topic can only raise pages, and a mark off topic only lower them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from topicrawl.focus.evidence import Evidence, Floats
from topicrawl.focus.signals import probabilities, spread_over
from topicrawl.focus.site import Site

_ELSEWHERE = 0.5  # How surprising a mark on another site is taken to be.
_MARKS_AT_ONCE = 200


@dataclass(frozen=True, slots=True)
class Marked:
    """The pages with one kind of mark."""

    places: Sequence[int] = ()
    """Of those on the site."""
    elsewhere: Sequence[Evidence] = field(default=())


def moved(site: Site, log_odds: Floats, on: Marked, off: Marked, weights: Mapping[str, float]) -> Floats:
    signals = mark_signals(site, log_odds, on, off)
    return np.asarray(log_odds + sum(weights[name] * values for name, values in signals.items()))


def mark_signals(site: Site, log_odds: Floats, on: Marked, off: Marked) -> dict[str, Floats]:
    """In the direction of the marks. `log_odds` are what the judge believes without any."""
    signals = {f"on_{name}": values for name, values in _pull(site, log_odds, on).items()}
    return signals | {f"off_{name}": -values for name, values in _pull(site, -log_odds, off).items()}


def worth_asking(site: Site, relevance: Floats, threshold: float) -> Floats:
    """What an answer on each page would tell: how doubtful its verdict is, and those of the pages around it."""
    doubt = np.where(
        relevance < threshold, relevance / max(1e-6, threshold), (1 - relevance) / max(1e-6, 1 - threshold)
    )
    return np.asarray(doubt * (1 + spread_over(site, doubt)))


def _pull(site: Site, log_odds: Floats, marked: Marked) -> dict[str, Floats]:
    """`log_odds` are of agreeing with these marks. A mark that the judge expected tells less."""
    if not (marked.places or marked.elsewhere):
        return {}
    places = np.array(marked.places, np.intp)
    surprise = np.zeros(site.size)
    surprise[places] = 0.1 + 0.9 * probabilities(-log_odds[places])
    pages = [*(site.evidence[place] for place in marked.places), *marked.elsewhere]
    weights = np.concatenate([surprise[places], np.full(len(marked.elsewhere), _ELSEWHERE)])
    sums = {
        "spread": spread_over(site, surprise),
    }
    # However sure the judge was, a page that is all but the same as a marked one must follow it.
    errors = np.concatenate([np.logaddexp(0, -log_odds[places]), np.ones(len(marked.elsewhere))])
    twins = {"twin_in_words": np.zeros(site.size), "twin_in_meaning": np.zeros(site.size)}
    nearest = np.full(site.size, -1.0)
    for start in range(0, len(pages), _MARKS_AT_ONCE):
        some = slice(start, start + _MARKS_AT_ONCE)
        words, meaning = site.likeness(pages[some])
        nearest = np.maximum(nearest, meaning.max(axis=1))
        for name, likeness in ("words", words), ("meaning", np.maximum(0, meaning) ** 2):
            sums[name] = sums.get(name, 0) + likeness**2 @ weights[some]
            sums[f"same_{name}"] = sums.get(f"same_{name}", 0) + likeness**6 @ weights[some]
            twins[f"twin_in_{name}"] = np.maximum(twins[f"twin_in_{name}"], (likeness**2 * errors[some]).max(axis=1))
    for name, ties in site.ties.items():
        weight, of_marks = ties.sums(np.column_stack([np.ones(site.size), surprise])).T
        sums[name] = np.maximum(0, of_marks) / (weight + 0.1 * weight.mean() + 1e-6)
    signals = {name: np.log1p(3 * values) for name, values in sums.items()}
    signals |= {f"any_{name}": 1 - np.exp(-10 * values) for name, values in sums.items()}
    # A neighbour that is plainly about something else than every marked page is left alone.
    reach = np.clip(0.5 + 1.5 * nearest, 0, 1)
    return twins | {name: reach * values for name, values in signals.items()}
