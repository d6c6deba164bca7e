"""All that a crawl looks for, and how relevant a page is to it by itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from topicrawl.focus.evidence import Evidence, Facts, Floats
from topicrawl.focus.examples import Example
from topicrawl.focus.features import PageFeatures, described
from topicrawl.focus.grounds import own_grounds
from topicrawl.focus.judge_model import built_in_judge
from topicrawl.focus.multilingual import MultilingualModel
from topicrawl.focus.outline import Node
from topicrawl.focus.signals import probabilities, rounded
from topicrawl.focus.subject import Definition, Subject
from topicrawl.focus.taxonomy import Taxonomy, built_in_taxonomy
from topicrawl.focus.terms import meaning_of, split_exclusions
from topicrawl.text.embeddings import Vector, unit, zeros

_RETRAINING = 0.6  # How far a chosen node's leaf moves toward the examples that are closest to it.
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
    evidence: Evidence | None = field(default=None, compare=False, repr=False)
    """For settling the verdict. None if it is final."""
    revision: int | None = None
    """The topic's, when it judged. None if the user's own judge did."""


class Topic:
    """With no descriptions, nodes or examples, every page is on topic."""

    def __init__(
        self,
        texts: Sequence[str],
        nodes: Sequence[str] = (),
        examples: Sequence[Example] = (),
        outline: Sequence[Node] = (),
        bridge: MultilingualModel | None = None,
        not_topics: Sequence[str] = (),
    ) -> None:
        """`outline` is the user's own taxonomy. The built-in one then still supplies rivals."""
        self.bridge, general = bridge, built_in_taxonomy()
        self.taxonomy = Taxonomy(outline, lambda text: self._bridged(text, described(text))) if outline else general
        self._taxonomies = [self.taxonomy, general] if outline else [general]
        self._definitions = [*map(self._of_description, texts), *map(self._of_node, map(self.taxonomy.find, nodes))]
        self._not_topics = not_topics
        left_out = dict.fromkeys([*not_topics, *(text for own in self._definitions for text in own.exclusions)])
        self.unwanted = [Subject(self._of_description(text), self._taxonomies) for text in left_out]
        self.subjects: list[Subject] = []
        self.revision = 0
        self.retrain(examples)

    def retrain(self, examples: Sequence[Example]) -> None:
        self.revision += 1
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

    @property
    def all_subjects(self) -> list[Subject]:
        """In the order of a page's evidence."""
        return [*self.subjects, *self.unwanted]

    def judge(self, page: PageFeatures) -> Judgement:
        """From the page alone. Among its site's other pages, `settling` may judge it otherwise."""
        if self.bridge:
            page = replace(page, vector=self.bridge.vector(page.opening, page.language, page.vector))
        closeness = self.closeness([page])
        node = self.taxonomy.best(closeness[0, : len(self.taxonomy.leaves)])
        if not self.subjects:
            return Judgement(1.0, node=node, revision=self.revision)
        facts = [subject.facts([page], closeness) for subject in self.all_subjects]
        beliefs = probabilities(np.array(list(map(built_in_judge().alone, self.all_subjects, facts))))
        relevances = self.relevances(beliefs)[:, 0]
        best = self.subjects[place := int(relevances.argmax())]
        is_in_focus = any(
            relevance >= 0.5 if subject.members is None else Node(subject.name or "").holds(node or "")
            for subject, relevance in zip(self.subjects, relevances, strict=True)
        )
        grounds = [*self.exclusions(place, beliefs[:, 0]), *own_grounds(best, facts[place], 0)]
        evidence = Evidence.of(page, [own.rows[0] for own in facts])
        relevance = float(rounded(relevances[place]))
        return Judgement(relevance, best.name, place, node, is_in_focus, "; ".join(grounds), evidence, self.revision)

    def closeness(self, pages: Sequence[PageFeatures]) -> Vector:
        """Each page's to each leaf, as a cosine."""
        vectors = np.array([page.vector for page in pages])
        found = np.hstack([vectors @ taxonomy.leaf_vectors.T for taxonomy in self._taxonomies])
        for leaf, vector in self._retrained.items():
            found[:, leaf] = np.maximum(found[:, leaf], vectors @ vector)
        return found

    def facts_in(self, evidence: Sequence[Evidence]) -> list[Facts]:
        """For each of all the subjects."""
        ends = np.cumsum([Facts.width(len(subject.terms)) for subject in self.all_subjects])
        return list(map(Facts, np.hsplit(np.array([page.facts for page in evidence], np.float32), ends[:-1])))

    def relevances(self, beliefs: Floats) -> Floats:
        """By wanted subject and page: the probability of being about it, and about nothing that it leaves out."""
        return np.array(
            [
                beliefs[place] * (1 - beliefs[self._left_out_of(place)]).prod(axis=0)
                for place in range(len(self.subjects))
            ]
        )

    def exclusions(self, place: int, beliefs: Floats) -> list[str]:
        """In words, why a page with these probabilities by all subjects is left out of one."""
        names = [self.all_subjects[other].name for other in self._left_out_of(place) if beliefs[other] >= 0.5]
        return [f"it is about {name}, which you left out" for name in names]

    def suggest_nodes(self, subject: Subject) -> list[tuple[str, float]]:
        """The likeliest nodes for a topic, each with its probability, in the taxonomy's order."""
        if not subject.vector.any():
            return []
        # A topic is wider than a page, so its chances are spread wider.
        chances = self.taxonomy.probabilities(self.taxonomy.leaf_vectors @ subject.vector * np.float32(0.7))
        found = zip(self.taxonomy.nodes, chances.tolist(), strict=True)
        return [(node.path, chance) for node, chance in found if chance >= _MIN_SUGGESTED]

    def _left_out_of(self, place: int) -> list[int]:
        texts = {*self._not_topics, *self.subjects[place].exclusions}
        return [other for other, subject in enumerate(self.unwanted, len(self.subjects)) if subject.name in texts]

    def _bridged(self, text: str, vector: Vector) -> Vector:
        return self.bridge.vector(text, None, vector) if self.bridge else vector

    def _of_description(self, text: str) -> Definition:
        wanted, unwanted = split_exclusions(text)
        return Definition(text, wanted, self._bridged(wanted, meaning_of(wanted)), exclusions=tuple(unwanted))

    def _of_node(self, node: Node) -> Definition:
        text = node.name if node.shown else node.text
        return Definition(node.path, text, self.taxonomy.vectors[node.path], self.taxonomy.under(node))

    def _retrain_leaves(self, definition: Definition, examples: list[Example]) -> None:
        if definition.members is None:
            return
        leaves = self.taxonomy.leaf_vectors
        homes = [int(np.where(definition.members == 1, leaves @ e.vector, -2).argmax()) for e in examples]
        for leaf in set(homes):
            shown = sum((e.vector for e, home in zip(examples, homes, strict=True) if home == leaf), zeros())
            self._retrained[leaf] = unit(leaves[leaf] + _RETRAINING * unit(shown))
