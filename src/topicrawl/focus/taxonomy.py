"""The hierarchical classifier. Leaves have probabilities, and a node's is the sum of its children's."""

import difflib
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicrawl.errors import InputError
from topicrawl.focus.features import described
from topicrawl.focus.outline import Node, built_in_outline
from topicrawl.text.embeddings import Vector, unit, zeros

SHARPNESS = 22.0
"""Log odds for each unit of cosine. Set by the log loss of keeping, on the tuning topics."""
_PARENT_SHARE = 0.35  # A node means what its own words do, and this much of what its parent's do.
_MIN_CLOSENESS = 0.05


class Taxonomy:
    def __init__(self, nodes: Sequence[Node], meaning: Callable[[str], Vector]) -> None:
        self.nodes = list(nodes)
        self.vectors: dict[str, Vector] = {}
        inherited: dict[str, Vector] = {"": zeros()}
        for node in nodes:
            own = np.array(node.shown, np.float32) if node.shown else meaning(node.text)
            inherited[node.path] = own + _PARENT_SHARE * inherited[node.path.rpartition("/")[0]]
            self.vectors[node.path] = unit(inherited[node.path])
        parents = {node.path.rpartition("/")[0] for node in nodes}
        self.leaves = [node for node in nodes if node.path not in parents]
        self.leaf_vectors = np.array([self.vectors[leaf.path] for leaf in self.leaves])
        self._holds = np.array([[node.holds(leaf.path) for leaf in self.leaves] for node in nodes], np.float32)
        self._children: dict[str, list[int]] = {}
        for number, node in enumerate(nodes):
            self._children.setdefault(node.path.rpartition("/")[0], []).append(number)

    def find(self, name: str) -> Node:
        """By its name, or by the end of its path."""
        wanted = "/" + "/".join(part.strip() for part in name.casefold().strip("/").split("/"))
        found = [node for node in self.nodes if f"/{node.path.casefold()}".endswith(wanted)]
        found = [node for node in found if f"/{node.path.casefold()}" == wanted] or found
        if len(found) == 1:
            return found[0]
        close = [n.path for n in found] or difflib.get_close_matches(name.title(), [n.name for n in self.nodes])
        hint = f"Did you mean {' or '.join(close)}? " if close else ""
        raise InputError(f"No single node is called {name!r}. {hint}`topicrawl topic --list` shows them all.")

    def under(self, node: Node) -> NDArray[np.float32]:
        """For each leaf, 1 if the node holds it."""
        return np.asarray(self._holds[self.nodes.index(node)])

    def probabilities(self, closeness: Vector) -> NDArray[Any]:
        """Of each node."""
        odds = np.exp(SHARPNESS * (closeness - closeness.max()))
        return np.asarray(self._holds @ odds / odds.sum())

    def best(self, closeness: Vector) -> str | None:
        """The leaf that is reached by taking the likeliest child from the top; None if nothing was understood."""
        if closeness.max() < _MIN_CLOSENESS:
            return None
        chances, path = self.probabilities(closeness), ""
        while path in self._children:
            path = self.nodes[max(self._children[path], key=chances.__getitem__)].path
        return path


@cache
def built_in_taxonomy() -> Taxonomy:
    return Taxonomy(built_in_outline(), described)
