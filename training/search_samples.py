"""Queries with known answers on the training manuals, and the signals of their candidates.

Questions and some terms are model-written and model-labelled, in `questions/`. The other terms are entries of the
manuals' own indexes, and their commands' options. Titles, runs of words and a few loose words of a sentence stand for
the searches of someone who knows the page.
"""

import json
import random
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import numpy as np
from search_sites import crawled, files_of
from selectolax.lexbor import LexborHTMLParser

import topicrawl
from topicrawl.models.network import table_of
from topicrawl.pages.markdown_text import entry_terms, text_of
from topicrawl.pages.sections import section_url, sections_of
from topicrawl.search.candidates import candidates_for
from topicrawl.search.concepts import Concepts
from topicrawl.search.index import Index
from topicrawl.search.matching import Matching
from topicrawl.search.passages import unnumbered
from topicrawl.search.queries import parse, without_stop_words
from topicrawl.search.signals import signals_of
from topicrawl.store.folder import Folder
from topicrawl.text.words import words

_INDEX_ENTRIES, _KNOWN_ITEMS, _LOOSE_QUERIES, _OF_A_SENTENCE = 50, 15, 40, 6
_OPTIONS = 50


@dataclass
class Sample:
    site: str
    kind: str
    query: str
    names: list[str]
    table: np.ndarray
    keys: list[int]
    owners: np.ndarray
    in_section: np.ndarray
    """Whether each candidate is in a section that answers."""
    on_page: np.ndarray


def address_of(url):
    """A path from the root, with the anchor if there is one."""
    parts = urlsplit(url)
    anchor = re.split(":~:|::", unquote(parts.fragment))[0]
    return f"{unquote(parts.path).lstrip('/')}#{anchor}".removesuffix("#")


def queries_of(spec, folder):
    """For each kind, the addresses that answer each query."""
    written = json.loads(Path(__file__).with_name("questions").joinpath(f"{spec['id']}.json").read_text())
    found = {kind: {query: list(map(address_of, urls)) for query, urls in own.items()} for kind, own in written.items()}
    chance = random.Random(0)
    with topicrawl.open(folder) as corpus:
        pages = sorted(corpus.pages(), key=lambda page: address_of(page.url))
    sections = [
        (address_of(section_url(page.url, part.path)), part) for page in pages for part in sections_of(page.markdown)
    ]
    entries = _index_entries(spec, {address for address, _ in sections})
    found["terms"] |= dict(chance.sample(sorted(entries.items()), min(len(entries), _INDEX_ENTRIES)))
    options = _options(pages)
    found["terms"] |= dict(chance.sample(sorted(options.items()), min(len(options), _OPTIONS)))
    titled = chance.sample(pages, min(len(pages), _KNOWN_ITEMS))
    found["known"] = {unnumbered(page.title): [address_of(page.url)] for page in titled}
    runs = [
        (address, run) for address, part in sections for run in re.findall(r"(?:\b\w+ ){5}", " ".join(part.paragraphs))
    ]
    found["known"] |= {run.strip(): [address] for address, run in chance.sample(runs, min(len(runs), _KNOWN_ITEMS))}
    sentences = [
        (address, telling)
        for address, part in sections
        for sentence in re.split(r"[.。]\s|\n", text_of("\n\n".join(part.paragraphs)))
        if len(telling := [word for word in without_stop_words(words(sentence)) if word.isalpha()]) >= _OF_A_SENTENCE
    ]
    found["words"] = {
        " ".join(chance.sample(telling, chance.randint(2, 3))): [address]
        for address, telling in chance.sample(sentences, _LOOSE_QUERIES * (1 if spec["language"] == "en" else 3))
    }
    return found


def _options(pages):
    """A command with one of its options, where a page is named for the command."""
    found = {}
    for page in pages:
        command = address_of(page.url).rpartition("/")[2].removesuffix(".html").replace("git-", "git ")
        for part in sections_of(page.markdown) if command.split()[-1].lower() in page.title.lower() else ():
            for term in entry_terms("\n\n".join(part.paragraphs)):
                if option := re.match(r"--?[A-Za-z][\w-]*", term):
                    found.setdefault(f"{command} {option[0]}", []).append(address_of(section_url(page.url, part.path)))
    return found


def _index_entries(spec, addresses):
    entries = {}
    for path in spec["indexes"]:
        for link in LexborHTMLParser(files_of(spec).pages[path].decode(errors="replace")).css("a[href*='#']"):
            if (
                address := address_of(urljoin(f"/{path}", link.attributes["href"]))
            ) not in addresses or "#" not in address:
                continue
            # Sphinx has "name (in module m)" and "name() (m.Class method)", which people write as dotted names.
            text = link.text().strip()
            query = (
                ".".join(address.partition("#")[2].split(".")[-2:])
                if " (" in text and "." in address.partition("#")[2]
                else text.partition("(")[0]
            )
            if len(query) > 2 and not query[0].isdigit():
                entries.setdefault(query.strip(), []).append(address)
    return entries


def samples_of(spec, work):
    folder = crawled(spec, work)
    queries = [(kind, *pair) for kind, own in queries_of(spec, folder).items() for pair in own.items()]
    index = Index(Folder(folder))
    return index.use(lambda view: [_sample(view, spec["id"], *query) for query in queries])


def _sample(view, site, kind, query, answers):
    matching = Matching(view, parse(query))
    concepts = Concepts(view, matching)
    candidates = candidates_for(view, matching, concepts)
    keys = [row.key for row in candidates.passages]
    signals = signals_of(view, matching, concepts, candidates) if keys else {}
    addresses = [address_of(view.shown_passage(key).section_url) for key in keys]
    pages = {answer.partition("#")[0] for answer in answers}
    in_section = np.array([address in answers for address in addresses], bool)
    on_page = np.array([address.partition("#")[0] in pages for address in addresses], bool)
    table = table_of(signals, list(signals), len(keys))
    return Sample(site, kind, query, list(signals), table, keys, candidates.owners, in_section, on_page)
