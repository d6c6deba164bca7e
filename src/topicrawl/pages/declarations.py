"""What a document declares about itself in its title, meta, link and JSON-LD elements."""

import html
import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from topicrawl.pages.blocks import tidy
from topicrawl.pages.layout import Attributes

_SELECTOR = (
    'title, base[href], meta[content], link[href], script[type="application/ld+json" i], time[datetime], '
    'input[type="password" i]'
)
_REFRESH = re.compile(r"""\s*[\d.]+(?:\s*[;,]\s*|\s+)(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S)
_META_KEYS = ("name", "property", "itemprop", "http-equiv")
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")


@dataclass(slots=True)
class Declarations:
    title: str = ""
    language: str = ""
    base: str | None = None
    refresh: str | None = None
    refresh_needs_no_script: bool = False
    asks_password: bool = False
    meta: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # By lower-case name.
    links: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # Hrefs by relation.
    feeds: list[str] = field(default_factory=list)
    translations: dict[str, str] = field(default_factory=dict)  # Hrefs by language tag.
    times: list[str] = field(default_factory=list)
    json_ld: list[dict[str, Any]] = field(default_factory=list)  # The top-level objects.
    things: list[dict[str, Any]] = field(default_factory=list)  # Those, and the objects in their graphs.

    def metas(self, *names: str) -> list[str]:
        return [value for name in names for value in self.meta.get(name, ())]

    def stated(self, name: str) -> list[Any]:
        """The values of a JSON-LD property, with lists flattened."""
        values = [thing[name] for thing in self.things if thing.get(name)]
        return [item for value in values for item in (value if isinstance(value, list) else [value])]

    def stated_texts(self, name: str) -> list[str]:
        """Those values as text. For a thing, such as a person, that is its name."""
        named = {thing["@id"]: thing.get("name") for thing in self.things if isinstance(thing.get("@id"), str)}
        values = [
            v.get("name") or named.get(str(v.get("@id"))) if isinstance(v, dict) else v for v in self.stated(name)
        ]
        return [tidy(html.unescape(v)).encode(errors="replace").decode() for v in values if isinstance(v, str)]


def read_declarations(tree: LexborHTMLParser) -> Declarations:
    found = Declarations()
    if tree.root:
        found.language = tree.root.attrs.get("lang") or tree.root.attrs.get("xml:lang") or ""
    for node in tree.css(_SELECTOR):
        tag, attributes = node.tag, node.attributes
        if tag == "meta":
            _add_meta(found, node, attributes)
        elif tag == "link":
            _add_link(found, attributes)
        elif tag == "script":
            objects = _objects_in(node.text())
            found.json_ld += objects
            found.things += objects + _in_graphs(objects)
        elif tag == "input":
            found.asks_password = True
        elif tag == "time":
            found.times.append(attributes["datetime"] or "")
        elif tag == "base" and found.base is None:
            found.base = attributes["href"]
        elif tag == "title" and not found.title and node.parent and node.parent.tag in ("head", "body"):
            found.title = tidy(node.text())
    return found


def refresh_target(content: str) -> str | None:
    """Of a meta tag or a Refresh header."""
    return (match[1] or match[2] or match[3]) if (match := _REFRESH.match(content)) else None


def _add_meta(found: Declarations, node: LexborNode, attributes: Attributes) -> None:
    if not (content := tidy(attributes["content"] or "")):
        return
    for name in {name.strip().lower() for name in map(attributes.get, _META_KEYS) if name}:
        found.meta[name].append(content)
    is_refresh = "http-equiv" in attributes and (attributes["http-equiv"] or "").lower() == "refresh"
    if is_refresh and found.refresh is None and (target := refresh_target(content)):
        found.refresh = target
        found.refresh_needs_no_script = node.parent is not None and node.parent.tag == "noscript"


def _add_link(found: Declarations, attributes: Attributes) -> None:
    relations, href = (attributes.get("rel") or "").lower().split(), attributes["href"] or ""
    for relation in relations:
        found.links[relation].append(href)
    if "alternate" in relations and (tag := attributes.get("hreflang")):
        found.translations[tag] = href
    is_feed = "alternate" in relations and (attributes.get("type") or "").lower() in _FEED_TYPES
    # Blogs declare a feed of comments for every post.
    if is_feed and "comment" not in f"{href} {attributes.get('title')}".lower():
        found.feeds.append(href)


def _objects_in(source: str) -> list[dict[str, Any]]:
    try:
        data = json.loads(source, strict=False)
    except (ValueError, RecursionError):
        return []
    return [thing for thing in (data if isinstance(data, list) else [data]) if isinstance(thing, dict)]


def _in_graphs(things: list[dict[str, Any]]) -> list[dict[str, Any]]:
    graphs = [thing["@graph"] for thing in things if isinstance(thing.get("@graph"), list)]
    return [thing for graph in graphs for thing in graph if isinstance(thing, dict)]
