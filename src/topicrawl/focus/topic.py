"""All that a crawl looks for, and how relevant a page is to it.

A page's relevance depends only on the page and on what the user gave, never on the order of the crawl.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from topicrawl.focus.examples import Example
from topicrawl.focus.features import PageFeatures, described
from topicrawl.focus.multilingual import MultilingualModel
from topicrawl.focus.outline import Node
from topicrawl.focus.taxonomy import Taxonomy, built_in_taxonomy
from topicrawl.focus.topic_model import Definition, Subject
from topicrawl.text.embeddings import Vector, unit, zeros

_RETRAINING = 0.6  # How far a chosen node's leaf moves toward the examples that are closest to it.
_MAX_WORDS_NAMED = 8
_MIN_SUGGESTED = 0.03


@dataclass(frozen=True, slots=True)
class Judgement:
    relevance: float
    """The probability that the page is on topic."""
    topic: str | None = None
    """The closest of the topics."""
    subject: int = 0
    """That topic's place among them."""
    node: str | None = None
    is_in_focus: bool = True
    """Whether its best node is a chosen one or lies under it. A description is a node of its own."""
    grounds: str | None = None


class Topic:
    """With no descriptions, nodes or examples, every page is on topic."""

    def __init__(
        self,
        texts: Sequence[str],
        nodes: Sequence[str] = (),
        examples: Sequence[Example] = (),
        outline: Sequence[Node] = (),
        bridge: MultilingualModel | None = None,
    ) -> None:
        """`outline` is the user's own taxonomy. The built-in one then still supplies rivals."""
        self.bridge, general = bridge, built_in_taxonomy()
        self.taxonomy = Taxonomy(outline, self._meaning) if outline else general
        self._taxonomies = [self.taxonomy, general] if outline else [general]
        self._leaves = [leaf for taxonomy in self._taxonomies for leaf in taxonomy.leaves]
        self._definitions = [Definition(text, text, self._meaning(text)) for text in texts]
        self._definitions += [self._definition(self.taxonomy.find(name)) for name in nodes]
        self.subjects: list[Subject] = []
        self.retrain(examples)

    def retrain(self, examples: Sequence[Example]) -> None:
        if self.bridge:
            examples = [
                replace(own, vector=self.bridge.vector(own.opening, own.language, own.vector)) for own in examples
            ]
        positive = [example for example in examples if example.is_positive]
        negative = [example for example in examples if not example.is_positive]
        definitions = self._definitions or [Definition(None, "", zeros())] * bool(positive)
        # Each example joins the topic that it is closest to.
        homes = [int(np.argmax([own.vector @ example.vector for own in definitions])) for example in positive]
        groups = [[e for e, home in zip(positive, homes, strict=True) if home == n] for n in range(len(definitions))]
        self._retrained: dict[int, Vector] = {}
        for definition, group in zip(definitions, groups, strict=True):
            self._retrain_leaves(definition, group)
        self.subjects = [
            Subject(definition, self._taxonomies, group, negative)
            for definition, group in zip(definitions, groups, strict=True)
        ]

    def judge(self, page: PageFeatures) -> Judgement:
        if self.bridge:
            page = replace(page, vector=self.bridge.vector(page.opening, page.language, page.vector))
        closeness = np.concatenate([taxonomy.closeness(page) for taxonomy in self._taxonomies])
        for leaf, vector in self._retrained.items():
            closeness[leaf] = max(closeness[leaf], vector @ page.vector)
        node = self.taxonomy.best(closeness[: len(self.taxonomy.leaves)])
        if not self.subjects:
            return Judgement(1.0, node=node)
        odds = [subject.log_odds(page, closeness) for subject in self.subjects]
        best = self.subjects[place := int(np.argmax(odds))]
        is_in_focus = any(
            own > 0 if subject.members is None else Node(subject.name or "").holds(node or "")
            for subject, own in zip(self.subjects, odds, strict=True)
        )
        grounds = [
            f"it has the words {', '.join(found[:_MAX_WORDS_NAMED])}" for found in [best.words_on(page)] if found
        ]
        if closeness.any() and best.vector.any():
            rival = best.rival(closeness)
            own = f"its closeness to the topic is {best.vector @ page.vector:.2f}"
            grounds.append(
                f"{own}, and to the nearest other subject, {self._leaves[rival].path}, {closeness[rival]:.2f}"
            )
        relevance = round(1 / (1 + math.exp(-odds[place])), 4)
        return Judgement(
            relevance, best.name, place, node, is_in_focus, "; ".join(grounds) or "it has none of the topic's words"
        )

    def suggest_nodes(self, subject: Subject) -> list[tuple[str, float]]:
        """The likeliest nodes for a topic, each with its probability, in the taxonomy's order."""
        if not subject.vector.any():
            return []
        # A topic is wider than a page, so its chances are spread wider.
        chances = self.taxonomy.probabilities(self.taxonomy.leaf_vectors @ subject.vector * np.float32(0.7))
        found = zip(self.taxonomy.nodes, chances.tolist(), strict=True)
        return [(node.path, chance) for node, chance in found if chance >= _MIN_SUGGESTED]

    def _meaning(self, text: str) -> Vector:
        return self.bridge.description(text) if self.bridge else described(text)

    def _definition(self, node: Node) -> Definition:
        return Definition(node.path, "", self.taxonomy.vectors[node.path], self.taxonomy.under(node))

    def _retrain_leaves(self, definition: Definition, examples: list[Example]) -> None:
        if definition.members is None:
            return
        leaves = self.taxonomy.leaf_vectors
        homes = [int(np.where(definition.members == 1, leaves @ e.vector, -2).argmax()) for e in examples]
        for leaf in set(homes):
            shown = sum((e.vector for e, home in zip(examples, homes, strict=True) if home == leaf), zeros())
            self._retrained[leaf] = unit(leaves[leaf] + _RETRAINING * unit(shown))
