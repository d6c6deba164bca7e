"""The user's own word on where a page's content is, as CSS selectors."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from topicrawl.errors import InputError
from topicrawl.pages.blocks import BOXES
from topicrawl.pages.layout import Layout
from topicrawl.pages.markup.editing import element, remove, replace
from topicrawl.urls.parsing import host_of, hostname_of

CHOICE = "data-topicrawl"  # The attribute by which a box is marked as one of these two.
CONTENT, DROP = "content", "drop"
_ANY_BOX = ", ".join(sorted(BOXES))


@dataclass(frozen=True, slots=True)
class Selectors:
    content: tuple[str, ...] = ()
    """All that these match is content, and nothing else is. On a page where they match nothing, the model decides."""
    drop: tuple[str, ...] = ()

    @classmethod
    def checked(cls, content: str | Iterable[str] | None, drop: str | Iterable[str] | None) -> "Selectors":
        return cls(checked_selectors(content, "--content"), checked_selectors(drop, "--drop"))

    def __bool__(self) -> bool:
        return bool(self.content or self.drop)

    def mark(self, tree: LexborHTMLParser) -> None:
        """What is dropped stays in the tree, since a crawl still follows its links."""
        for node in tree.css(f"[{CHOICE}]"):  # The page has no say.
            del node.attrs[CHOICE]
        for choice, selectors in (DROP, self.drop), (CONTENT, self.content):
            for node in reversed(tree.css(", ".join(selectors))) if selectors else ():
                _mark(node, choice)


@dataclass(frozen=True, slots=True)
class SiteSelectors:
    """Those of a crawl: for all its pages, and for single sites."""

    general: Selectors = Selectors()
    sites: Mapping[str, Selectors] = field(default_factory=dict)

    def of(self, url: str) -> Selectors:
        """A site's name covers its subdomains. Its `content` replaces the general one, and its `drop` adds to it."""
        labels = hostname_of(url).split(".")
        names = [host_of(url), *(".".join(labels[start:]) for start in range(len(labels)))]
        site = next((self.sites[name] for name in names if name in self.sites), Selectors())
        return Selectors(site.content or self.general.content, self.general.drop + site.drop)


def checked_selectors(given: str | Iterable[str] | None, option: str) -> tuple[str, ...]:
    """Without empty ones."""
    selectors = [given] if isinstance(given, str) or not isinstance(given, Iterable | None) else list(given or ())
    for selector in selectors:
        if not isinstance(selector, str):
            raise InputError(f"{option} takes CSS selectors as text, not {type(selector).__name__}.")
        try:
            if selector.strip():
                LexborHTMLParser("").css(selector)
        except (SelectolaxError, UnicodeError):
            raise InputError(
                f'{option} {selector[:100]!r} is no CSS selector. Give one like "main", "#text" or "div.article".'
            ) from None
    return tuple(selector.strip() for selector in selectors if selector.strip())


def choices_of(layout: Layout) -> list[str | None]:
    """For each block: DROP if any box around it is marked so, else CONTENT if one is, else None."""
    of_boxes: list[str | None] = []
    for box in layout.boxes:
        outer = of_boxes[box.parent.index] if box.parent else None
        of_boxes.append(outer if outer == DROP else box.attributes.get(CHOICE) or outer)
    return [of_boxes[block.box.index] for block in layout.blocks]


def _mark(node: LexborNode, choice: str) -> None:
    if node.tag == "html":
        node = node.css_first("body") or node
    if node.tag in BOXES:
        node.attrs[CHOICE] = node.attrs.get(CHOICE) or choice
    elif choice == DROP and node.css_first(_ANY_BOX) is None:
        # A box around it would cut its paragraph in two.
        for link in node.css("a[href]"):
            node.insert_before(element(node, "a", href=link.attrs["href"] or ""))
        remove(node)
    elif node.parent is not None:
        box = element(node, "div", **{CHOICE: choice})
        box.insert_child(node)
        replace(node, box)
