"""Decides which regions of a page's tree are its content.

A block's place says much about it: one that looks like navigation amid an article is most likely part of the article.
So each group of blocks is in or out as a whole, and a part of it goes the other way only for evidence that outweighs
a cost. One pass up the tree and one down it find the choice with the best sum.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from topicrawl.pages.classifier.arrays import Floats
from topicrawl.pages.classifier.structure import Structure

Flags = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Costs:
    """For each group, what it costs that one of its parts is not as the group is."""

    joining: Floats
    leaving: Floats


def best_regions(structure: Structure, evidence: Floats, costs: Costs) -> Flags:
    """Whether each block is content. `evidence` is what keeping it gains, and is negative against that."""
    homes, parents = structure.homes, structure.parents.tolist()
    leaves, joins = evidence < -costs.leaving[homes], evidence > costs.joining[homes]
    # The best sum for each group if it is in, and if it is out.
    inside = np.bincount(homes, np.where(leaves, -costs.leaving[homes], evidence), len(parents)).tolist()
    outside = np.bincount(homes, np.where(joins, evidence - costs.joining[homes], 0), len(parents)).tolist()
    joining, leaving = costs.joining.tolist(), costs.leaving.tolist()
    for group in range(len(parents) - 1, 0, -1):
        parent = parents[group]
        inside[parent] += max(inside[group], outside[group] - leaving[parent])
        outside[parent] += max(outside[group], inside[group] - joining[parent])
    is_in = [inside[0] > outside[0]]
    for group in range(1, len(parents)):
        parent = parents[group]
        margin = leaving[parent] if is_in[parent] else -joining[parent]
        is_in.append(inside[group] + margin > outside[group])
    return np.asarray(np.where(np.array(is_in)[homes], ~leaves, joins))
