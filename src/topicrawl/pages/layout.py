"""What a walk of a document finds: boxes, the blocks of text in them, and links."""

from collections.abc import Iterator
from dataclasses import dataclass

HEADINGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
LINE_BREAK = "\x00"  # Stands for <br> among a block's parts. The HTML parser never puts NUL in text.
# The marks of spans.
BOLD, ITALIC, CODE, STRUCK, RAISED, LOWERED, FORMULA = "**", "*", "`", "~~", "sup", "sub", "$"
FORMULA_TAG = "tex-formula"  # Holds TeX with its dollar signs, in place of a formula in any other notation.

Attributes = dict[str, str | None]
Element = tuple[str, Attributes]
"""A tag and its attributes."""


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element. Its blocks are `blocks[first:end]`."""

    tag: str
    attributes: Attributes
    parent: "Box | None"
    index: int
    depth: int
    first: int
    end: int = 0

    def lineage(self) -> Iterator["Box"]:
        """This box and those around it, from the inside out."""
        box: Box | None = self
        while box:
            yield box
            box = box.parent


@dataclass(slots=True, eq=False)
class Span:
    """Inline markup over `parts[first:end]` of a block: a link if it has an `href`, else a `mark`."""

    first: int
    end: int
    mark: str
    href: str | None


@dataclass(slots=True, eq=False)
class Block:
    """A run of text between the edges of boxes, with its `label`.

    A run of only images, frames or form fields has their alt text as its `text`.
    """

    text: str
    has_text: bool
    box: Box
    parts: list[str]
    spans: list[Span]
    """Inner ones come before those around them."""
    images: dict[int, Attributes]
    """By their places among the parts, where each has an empty string."""
    link_characters: int
    opening: str
    """The tags and class names of the inline elements that it opens with."""
    target: str
    """The fragment that an inline element in it, or just before it, gives to its place."""
    label: str = "other"
    is_content: bool = False
    """Whether it is in the Markdown: the body, with its headline, figures and captions."""


@dataclass(slots=True, eq=False)
class Anchor:
    """A hyperlink as written. `block` is the index of the block that it starts in, or else of the next one."""

    href: str
    attributes: Attributes
    block: int
    parts: list[str]


@dataclass(slots=True)
class Layout:
    """Each list is in document order."""

    boxes: list[Box]
    """Those that hold a block, and all table cells."""
    blocks: list[Block]
    anchors: list[Anchor]
    objects: list[tuple[int, Element]]
    """Images, frames and form fields, each after its block's index."""
