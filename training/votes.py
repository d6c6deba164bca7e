"""Fits the weights of the votes for title, author and date."""

import re

import numpy as np
from extraction import comparable
from scipy.optimize import minimize

FIELDS = ("title", "author", "date")
_SHRINKING = 0.3


def ballots_of(row, page):
    """For each field that the row has gold for: the ballot, and which of its candidates are right."""
    for field in FIELDS:
        gold = row.get(field, "")
        # Only wcxb means by a missing author or date that the page has none.
        if re.match(r"\d{4}-\d\d-\d\d" if field == "date" else ".", gold) or (row["set"] == "wcxb" and not gold):
            ballot = page._ballot(field)
            values = [comparable(field, candidate.value) for candidate in ballot.candidates.values()]
            yield field, (ballot, [bool(gold) and value == comparable(field, gold) for value in values])


def fit(cases):
    """Multinomial logit on pairs of a ballot and its rights. Where no candidate is right, "none of these" is."""
    candidates = [candidate for ballot, _ in cases for candidate in ballot.candidates.values()]
    kinds = sorted({kind for candidate in candidates for kind in candidate.votes})
    votes = np.array([[candidate.votes.get(kind, 0) for kind in kinds] for candidate in candidates], float)
    case_of = np.repeat(np.arange(len(cases)), [len(rights) for _, rights in cases])
    is_right, has_none = np.concatenate([rights for _, rights in cases]), np.array([not any(r) for _, r in cases])

    def loss(weights):
        odds = np.exp(votes @ weights)
        total, right = (np.bincount(case_of, part, len(cases)) for part in (odds, odds * is_right))
        total, right = total + 1, right + has_none
        slope = votes.T @ (odds / total[case_of] - odds * is_right / right[case_of])
        return np.log(total / right).sum() + _SHRINKING * weights @ weights, slope + 2 * _SHRINKING * weights

    best = minimize(loss, np.zeros(len(kinds)), jac=True, method="L-BFGS-B").x
    return dict(zip(kinds, best.round(2).tolist(), strict=True))
