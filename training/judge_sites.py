"""The sites and topics that the judge is trained on, read as a crawl reads them."""

import json
import pickle
import tomllib
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import numpy as np
from common import read_jsonl
from sites import Site, unpack

from topicrawl.focus.terms import meaning_of
from topicrawl.net.messages import Response
from topicrawl.pages.classifier.model import built_in_model
from topicrawl.pipeline.parsed import ParsedPage, Redirect
from topicrawl.pipeline.read import read
from topicrawl.pipeline.responses import ReadOptions
from topicrawl.text.embeddings import unit

ROOT = Path(__file__).parent.parent
ORIGIN = "http://site.test"
WIKI = "wikispeedia"
_MIN_SUBJECT, _TWIN_COSINE = 12, 0.65
_MIN_FIT = 0.4  # Of the pages nearest to a subject's name. With fewer of its own, the name does not describe it.


@dataclass
class Labels:
    """Of one topic on one site. Pages are their paths."""

    descriptions: list[str]
    on: set[str]
    either: set[str] = field(default_factory=set)
    benchmark: str | None = None
    """Its id, if it is one of a benchmark's topics."""
    category: str = ""
    """On Wikispeedia."""


@dataclass
class Web:
    name: str
    package: str
    starts: list[str]
    parsed: dict
    """What each path that can be reached from the start turns out to be."""
    topics: list[Labels]
    whole: list[str]
    """Descriptions that fit all of it."""

    def __post_init__(self):
        distinct = {}
        for path in sorted(self.parsed, key=lambda path: (len(path), path)):
            page = self.parsed[path]
            if isinstance(page, ParsedPage) and page.content.text:
                distinct.setdefault(page.content.fingerprint.content_hash, path)
        self.paths = sorted(distinct.values(), key=url_of)
        self.pages = [self.parsed[path] for path in self.paths]
        self.places = {path: place for place, path in enumerate(self.paths)}
        self.links = [
            np.array([self.places.get(path_of(link.url), -1) for link in page.links], int) for page in self.pages
        ]

    def mask(self, paths):
        return np.array([path in paths for path in self.paths])


def url_of(path):
    return f"{ORIGIN}/{quote(path, safe='/(),:!')}"


def path_of(url):
    return Site.path(url) if url.startswith(ORIGIN) else None


def read_reachable(bodies, starts, saved: Path):
    if not saved.exists():
        parsed, queue, seen = {}, deque(starts), set(starts)
        while queue:
            path = queue.popleft()
            response = Response(url_of(path), 200, [("content-type", "text/html")], bodies[path], "", b"", b"", 0, 0)
            page = parsed[path] = read(built_in_model(), response, ReadOptions("topicrawl"), is_listing=False)
            urls = [page.url] if isinstance(page, Redirect) else [link.url for link in getattr(page, "links", ())]
            queue += (
                new := [path for path in dict.fromkeys(map(path_of, urls)) if path in bodies and path not in seen]
            )
            seen.update(new)
        saved.write_bytes(pickle.dumps(parsed))
    return pickle.loads(saved.read_bytes())


def described_topics():
    return tomllib.loads((ROOT / "training/topics.toml").read_text(encoding="utf-8"))


def manuals():
    """By name: the package, its folder and start page, and its topics as patterns."""
    found = described_topics()["sites"]
    for site in found.values():
        site["whole"] = site["whole"].split("; ")
        site["topics"] = [
            (text.split("; "), *([f"{pattern}.html" for pattern in patterns.split()] for patterns in sides), None)
            for text, *sides in site["topics"]
        ]
    for topic in json.loads((ROOT / "benchmarks/sites.json").read_text(encoding="utf-8")):
        place = {name: topic[name] for name in ("package", "root", "start")}
        same = [site for site in found.values() if place.items() <= site.items()]
        site = same[0] if same else found.setdefault(f"{topic['package']}_", place | {"whole": [], "topics": []})
        site["topics"].append(([topic["phrase"]], topic["on"], topic["either"], topic["id"]))
    return found


def manual(name, packages: Path, cache: Path) -> Web:
    described = manuals()[name]
    site = Site(unpack(described["package"], packages) / described["root"])
    parsed = read_reachable(site.pages, [described["start"]], cache / f"{name}.pickle")
    topics = [
        Labels(descriptions, site.matching(on), site.matching(either) - site.matching(on), benchmark)
        for descriptions, on, either, benchmark in described["topics"]
    ]
    return Web(name, described["package"], [described["start"]], parsed, topics, described["whole"])


def wiki(data: Path, cache: Path) -> Web:
    """Each of the editors' subjects is a topic, by its name. The harvest benchmark's have its descriptions."""
    rows = read_jsonl(data / "wikispeedia.jsonl.xz")
    bodies = {unquote(urlsplit(row["path"]).path)[1:]: row["html"].encode() for row in rows}
    parsed = read_reachable(bodies, list(bodies), cache / f"{WIKI}.pickle")
    members = {}
    for path, row in zip(bodies, rows, strict=True):
        for parts in (category.split("/") for category in row["categories"]):
            for depth in range(1, len(parts) + 1):
                members.setdefault("/".join(parts[:depth]), set()).add(path)
    measured = {topic["category"]: topic for topic in json.loads((data / "topics.json").read_text(encoding="utf-8"))}
    web = Web(WIKI, WIKI, ["wiki/United_States", "wiki/Earth", "wiki/Science"], parsed, [], [])
    vectors = np.array([page.features.vector for page in web.pages])
    vectors -= vectors.mean(axis=0)
    subjects = {category: paths for category, paths in sorted(members.items()) if len(paths) >= _MIN_SUBJECT}
    centres = {category: unit(vectors[web.mask(paths)].mean(axis=0)) for category, paths in subjects.items()}
    for category, paths in subjects.items():
        name = category.rpartition("/")[2].replace("_", " ")
        # The editors gave a page one or two subjects, so one of a subject's near twins may well be on it too.
        twins = [other for other in subjects if centres[other] @ centres[category] > _TWIN_COSINE]
        either = set().union(*(subjects[other] for other in twins if len(subjects[other]) < 3 * len(paths))) - paths
        nearest = np.argsort(-vectors @ meaning_of(name))[: len(paths)]
        if topic := measured.get(category):
            web.topics.append(Labels([name, topic["description"]], paths, set(), topic["id"], category))
        elif web.mask(paths | either)[nearest].mean() >= _MIN_FIT:
            web.topics.append(Labels([name], paths, either, None, category))
    return web
