"""Fits one of the judge's networks."""

import re

import numpy as np
import torch

from topicrawl.focus.judge_model import MAX_DEVIATIONS

# By cross-validation. There are few sites, so what describes a site as a whole is blurred, lest it be learnt by heart.
_HIDDEN, _STEPS, _BATCH, _DECAY = 48, 2500, 512, 2e-4
_PAGE_NOISE, _SITE_NOISE = 0.1, 0.4
# More of these never lowers a page, which keeps the judge sane on sites that are unlike any that it has seen.
_FOR_THE_TOPIC = re.compile(
    r"(rare_|wide_|name_)?(closeness|margin|parts|(all_)?kin|(any_|title_|url_)?words)|own_odds|belief"
)


def fit_network(names, table, truth, weights, is_of_site):
    """Returns it as `Network.from_json` takes it."""
    torch.manual_seed(0)
    mean, deviation = table.mean(axis=0), table.std(axis=0) + 1e-3
    rows, wanted = (
        torch.tensor(np.clip((table - mean) / deviation, -MAX_DEVIATIONS, MAX_DEVIATIONS)),
        torch.tensor(truth, dtype=torch.float32),
    )
    noise = torch.tensor(np.where(is_of_site, _SITE_NOISE, _PAGE_NOISE), dtype=torch.float32)
    inputs, outputs = torch.nn.Linear(len(names), 1 + _HIDDEN), torch.nn.Linear(_HIDDEN, 1, bias=False)
    least = torch.tensor([0 if _FOR_THE_TOPIC.fullmatch(name) else -np.inf for name in names])
    optimiser = torch.optim.Adam([*inputs.parameters(), *outputs.parameters()])
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.02, total_steps=_STEPS)
    for batch in torch.multinomial(torch.tensor(weights), _STEPS * _BATCH, replacement=True).view(_STEPS, _BATCH):
        sums = inputs(rows[batch] + noise * torch.randn(_BATCH, len(names)))
        log_odds = sums[:, 0] + outputs(torch.tanh(sums[:, 1:]))[:, 0]
        loss = torch.nn.functional.binary_cross_entropy_with_logits(log_odds, wanted[batch])
        optimiser.zero_grad()
        (loss + _DECAY * (inputs.weight.square().sum() + 0.3 * outputs.weight.square().sum())).backward()
        optimiser.step()
        schedule.step()
        with torch.no_grad():
            inputs.weight.copy_(torch.maximum(inputs.weight, least))
            outputs.weight.clamp_(min=0)
    by_signal = np.column_stack([mean, deviation, inputs.weight.detach().numpy().T])
    return {
        "signals": dict(zip(names, _plain(by_signal), strict=True)),
        "biases": _plain(inputs.bias.detach().numpy()),
        "outputs": _plain(outputs.weight.detach().numpy()[0]),
    }


def _plain(numbers):
    return numbers.astype(float).round(3).tolist()
