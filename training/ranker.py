"""Trains the search's ranker on the manuals of `search_sites.json`, and writes its weights.

The figures are each from a ranker that has not seen the manual:

  page      mean reciprocal rank of an answer's page, among the first ten
  section   share of queries where one of the first three pages opens at an answer's section
"""

import argparse
import json
import re
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, repeat
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from search_samples import samples_of
from search_sites import SITES

from topicrawl.models.network import MAX_DEVIATIONS, Network
from topicrawl.search.ranking import log_odds_of

WEIGHTS = Path(__file__).parents[1] / "src/topicrawl/search/ranker.json"
# By cross-validation.
_FOLDS, _MEMBERS, _HIDDEN, _STEPS, _BATCH, _DECAY, _NOISE = 3, 4, 16, 500, 64, 1e-3, 0.15
_OF_KIND = {"questions": 1.0, "across": 1.0, "terms": 1.2, "known": 0.5, "words": 0.4}
_RIVALS = 128  # The candidates of a query that a step sees.
# More of any other signal never lowers a passage, which keeps the ranker sane on corpora that are no manuals.
_EITHER_WAY = re.compile(r"query_.*|opens_.*|has_anchor|is_term|depth|.*_share|entries|length|page_passages")


def fit(samples):
    """Returns it as `Network.from_json` takes it. It is the mean of a few, which differ by chance."""
    samples = [sample for sample in samples if sample.on_page.any()]
    names, rows = samples[0].names, np.concatenate([sample.table for sample in samples])
    mean, deviation = rows.mean(axis=0), np.maximum(rows.std(axis=0), 0.1)
    table = np.zeros((len(samples), _RIVALS, len(names)), np.float32)
    is_there, in_section, on_page = np.zeros((3, len(samples), _RIVALS), bool)
    for n, sample in enumerate(samples):
        scaled = np.clip((sample.table - mean) / deviation, -MAX_DEVIATIONS, MAX_DEVIATIONS)
        promise = scaled[:, [not _EITHER_WAY.fullmatch(name) for name in names]].sum(axis=1)
        chosen = np.lexsort([-promise, ~sample.in_section])[:_RIVALS]
        table[n, : len(chosen)], is_there[n, : len(chosen)] = scaled[chosen], True
        in_section[n, : len(chosen)], on_page[n, : len(chosen)] = sample.in_section[chosen], sample.on_page[chosen]
    weights = torch.tensor([_OF_KIND[sample.kind] for sample in samples]) * torch.tensor(on_page.any(axis=1))
    least = torch.tensor([-np.inf if _EITHER_WAY.fullmatch(name) else 0 for name in names])
    torch.manual_seed(0)
    tensors = [torch.tensor(array) for array in (table, is_there, in_section, on_page)]
    inputs, outputs = zip(*(_fit(*tensors, weights, least) for _ in range(_MEMBERS)), strict=True)
    merged = np.column_stack([np.mean([one[:, 0] for one in inputs], axis=0), *(one[:, 1:] for one in inputs)])
    return {
        "signals": dict(zip(names, _plain(np.column_stack([mean, deviation, merged[:-1]])), strict=True)),
        "biases": _plain(merged[-1]),
        "outputs": _plain(np.concatenate(outputs) / _MEMBERS),
    }


def _fit(table, is_there, in_section, on_page, weights, least):
    """It raises the chance, by a softmax over a query's candidates, of a right section and of a right page."""
    inputs, outputs = torch.nn.Linear(len(least), 1 + _HIDDEN), torch.nn.Linear(_HIDDEN, 1, bias=False)
    optimiser = torch.optim.Adam([*inputs.parameters(), *outputs.parameters()])
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=_STEPS)
    noise = _NOISE * torch.randn(2 * _BATCH, *table.shape[1:])
    for step, batch in enumerate(torch.multinomial(weights, _STEPS * _BATCH, replacement=True).view(_STEPS, _BATCH)):
        sums = inputs(table[batch] + noise[step % _BATCH :][:_BATCH])
        scores = sums[..., 0] + outputs(torch.tanh(sums[..., 1:]))[..., 0]
        chances = scores.masked_fill(~is_there[batch], -1e4).log_softmax(dim=1)
        of_section, of_page = (
            chances.masked_fill(~right[batch], -1e4).logsumexp(dim=1) for right in (in_section, on_page)
        )
        loss = -(of_section * in_section[batch].any(dim=1) + of_page).mean() / 2
        optimiser.zero_grad()
        (loss + _DECAY * (inputs.weight.square().sum() + 0.3 * outputs.weight.square().sum())).backward()
        optimiser.step()
        schedule.step()
        with torch.no_grad():
            inputs.weight.copy_(torch.maximum(inputs.weight, least))
            outputs.weight.clamp_(min=0)
    return torch.vstack([inputs.weight.T, inputs.bias]).detach().numpy(), outputs.weight.detach().numpy()[0]


def _plain(numbers):
    return numbers.astype(float).round(3).tolist()


def scores_of(network, sample):
    return log_odds_of(dict(zip(sample.names, sample.table.T, strict=True)), network) if sample.keys else []


def figures_of(sample, scores):
    order = np.argsort(-np.asarray(scores), kind="stable")
    firsts = order[np.sort(np.unique(sample.owners[order], return_index=True)[1])][:10]
    ranks = np.flatnonzero(sample.on_page[firsts])
    return 1 / (1 + ranks[0]) if len(ranks) else 0.0, bool(sample.in_section[firsts[:3]].any())


def left_out_scores(samples, fold):
    """For the samples of one fold. The two editions of a manual are in the same."""
    groups = list(dict.fromkeys(spec["package"] for spec in SITES))
    sites = {spec["id"] for spec in SITES if groups.index(spec["package"]) % _FOLDS == fold}
    network = Network.from_json(fit([sample for sample in samples if sample.site not in sites]))
    return [(sample, scores_of(network, sample)) for sample in samples if sample.site in sites]


def report(scored):
    found = defaultdict(list)
    for sample, scores in scored:
        found[sample.kind].append(figures_of(sample, scores))
    for kind, figures in found.items():
        page, section = map(fmean, zip(*figures, strict=True))
        print(f"{kind:10} {len(figures):4} queries  page {page:.3f}  section {section:.3f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path, help="a folder for the crawls, which a later run uses again")
    work = parser.parse_args().work
    with ProcessPoolExecutor(2) as pool:
        samples = list(chain.from_iterable(pool.map(samples_of, SITES, repeat(work))))
    report(chain.from_iterable(left_out_scores(samples, fold) for fold in range(_FOLDS)))
    write(fit(samples))


def write(network):
    """A line for each signal."""
    WEIGHTS.write_text(json.dumps(network).replace('], "', '],\n"') + "\n")


if __name__ == "__main__":
    main()
