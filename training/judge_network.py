"""Fits one of the judge's networks."""

import re

import numpy as np
import torch

from topicrawl.models.network import MAX_DEVIATIONS

# By cross-validation. There are few sites, so what describes a site as a whole is blurred, lest it be learnt by heart.
_MEMBERS, _HIDDEN, _STEPS, _BATCH, _DECAY = 3, 24, 2000, 512, 2e-4
_PAGE_NOISE, _SITE_NOISE = 0.1, 0.4
# More of these never lowers a page, which keeps the judge sane on sites that are unlike any that it has seen.
_FOR_THE_TOPIC = re.compile(
    r"(rare_|wide_|name_)?(closeness|margin|parts|(all_)?kin|(any_|title_|url_)?words)|own_odds|belief"
)


def fit_network(names, table, truth, weights, is_of_site):
    """Returns it as `Network.from_json` takes it. It is the mean of a few, which differ by chance."""
    mean, deviation = table.mean(axis=0), table.std(axis=0) + 1e-3
    rows = torch.tensor(np.clip((table - mean) / deviation, -MAX_DEVIATIONS, MAX_DEVIATIONS))
    noise = torch.tensor(np.where(is_of_site, _SITE_NOISE, _PAGE_NOISE), dtype=torch.float32)
    least = torch.tensor([0 if _FOR_THE_TOPIC.fullmatch(name) else -np.inf for name in names])
    wanted, weights = torch.tensor(truth, dtype=torch.float32), torch.tensor(weights)
    torch.manual_seed(0)
    inputs, outputs = zip(*(_fit(rows, wanted, weights, noise, least) for _ in range(_MEMBERS)), strict=True)
    merged = np.column_stack([np.mean([own[:, 0] for own in inputs], axis=0), *(own[:, 1:] for own in inputs)])
    return {
        "signals": dict(zip(names, _plain(np.column_stack([mean, deviation, merged[:-1]])), strict=True)),
        "biases": _plain(merged[-1]),
        "outputs": _plain(np.concatenate(outputs) / _MEMBERS),
    }


def _fit(rows, wanted, weights, noise, least):
    """The weights into the result and the hidden units, with the biases as a last row; and those out of the units."""
    inputs, outputs = torch.nn.Linear(len(noise), 1 + _HIDDEN), torch.nn.Linear(_HIDDEN, 1, bias=False)
    optimiser = torch.optim.Adam([*inputs.parameters(), *outputs.parameters()])
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=_STEPS)
    for batch in torch.multinomial(weights, _STEPS * _BATCH, replacement=True).view(_STEPS, _BATCH):
        sums = inputs(rows[batch] + noise * torch.randn(_BATCH, len(noise)))
        log_odds = sums[:, 0] + outputs(torch.tanh(sums[:, 1:]))[:, 0]
        loss = torch.nn.functional.binary_cross_entropy_with_logits(log_odds, wanted[batch])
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
