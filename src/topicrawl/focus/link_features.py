"""What is known of a link before it is fetched."""

from dataclasses import dataclass

# In log odds, by judgement: a menu's links say little about the page that they are on.
_OUTSIDE_BODY = -0.2
_WORTH_OF_LABEL = {"main": 0.0, "heading": 0.0, "related": 0.0, "supporting_links": 0.0, "footer": -0.5, "ad": -2.5}


@dataclass(frozen=True, slots=True)
class Parent:
    relevance: float
    subject: int = 0
    """The topic that it is closest to."""
    language: str | None = None


@dataclass(slots=True)
class LinkFeatures:
    """The first part is raw, and stays true. The second is what the scorer made of it when it last looked."""

    anchor: str = ""
    """The most promising of its anchor texts."""
    label: str | None = None
    """The most promising label among the blocks that it was found in."""
    parents: int = 0
    on_topic_parents: int = 0
    relevance_sum: float = 0.0
    best_parent: float = 0.0
    best_parents_subject: int = 0
    context_sum: float = 0.0
    best_context: float = 0.0
    """How close the words around it are to the topic."""
    language_hint: float = 0.0
    """From -1 to 1: what speaks for its being in a wanted language."""

    subject: int = 0
    """The topic that it would be fetched for."""
    hub: float = 0.0
    section: float = 0.0
    genre: float = 0.0
    echo: float = 0.0
    """How the pages with names like its own have turned out."""
    word_match: float = 0.0
    margin: float | None = None
    """How much closer its name is to the topic than to others: 0 if it has none, and None if not looked at yet."""
    siblings: float = 0.0
    """How relevant the fetched pages are that are listed with it, above all in short lists."""
    beside: float = 0.0
    """The same for those just before and after it in a list, from below 0 to nearly 1."""
    vouched: float = 0.0
    """The relevance of the pages that link to it, each shared out between its links."""
    closeness: float = 0.0
    """Of its name to the topic, as a cosine."""

    def add_label(self, label: str | None) -> None:
        if label and (self.label is None or worth_of(label) > worth_of(self.label)):
            self.label = label

    def add_parent(self, parent: Parent, context: float) -> None:
        self.parents += 1
        self.on_topic_parents += parent.relevance >= 0.5
        self.relevance_sum += parent.relevance
        if parent.relevance > self.best_parent:
            self.best_parent, self.best_parents_subject = parent.relevance, parent.subject
        self.context_sum += context
        self.best_context = max(self.best_context, context)


@dataclass(slots=True)
class Yield:
    """Of a section: pages fetched, and those of them that were on topic and new."""

    fetched: int = 0
    kept: int = 0


def worth_of(label: str) -> float:
    """What it adds to a link's score to be in a block with this label."""
    return _WORTH_OF_LABEL.get(label, _OUTSIDE_BODY)


def section_of(url: str) -> str:
    """The folder that a page is in. `/a/b/` counts as a page in `/a`, like `/a/b`."""
    return (url.partition("?")[0].partition("//")[2].rstrip("/").rsplit("/", 1))[0]
