"""Parts of sites as crawls leave them, each with a topic and the truth about its pages."""

import heapq
import random
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np
from judge_sites import WIKI, Labels, Web, described_topics, url_of
from replay import budget_for, crawl

from topicrawl.focus.evidence import Evidence, Facts
from topicrawl.focus.examples import Example
from topicrawl.focus.features import page_features
from topicrawl.focus.site import Site
from topicrawl.focus.subject import Subject
from topicrawl.focus.topic import Topic
from topicrawl.text import glossary
from topicrawl.text.common_words import is_telling
from topicrawl.text.words import script, words

SCRIPTS = {"ru": "CYRILLIC", "hi": "DEVANAGARI", "ta": "TAMIL"}
_STRAYS_A_SITE = 14
_MAX_WIKI_PAGES = 160
_WEIGHT_OF_KIND = {"wiki": 0.4, "bare": 0.5, "plain": 0.6, "shown": 0.4, "stray": 0.5, "all": 2.0, "whole": 1.5}
_WEIGHT_OF_KIND |= {"focused": 2.0, "harvest": 2.0, "part": 0.5, "early": 0.5}
_FEW = 15  # Pages on topic. A sample with many more counts little more than one with so many.


@dataclass
class Sample:
    group: str
    """The package, or the subject on Wikispeedia. A model is scored only on groups that it has not seen."""
    kind: str
    description: str
    benchmark: str | None
    subject: Subject
    site: Site
    facts: Facts
    on: np.ndarray
    counts: np.ndarray
    """Whether a page is known to be on or off."""
    missed: int
    """Pages on topic that are not in the sample."""

    @property
    def weight(self):
        return _WEIGHT_OF_KIND.get(self.kind, 1.0) * (_FEW / (_FEW + self.on.sum())) ** 0.75

    def telling_pages(self, scores):
        """Some of its pages to learn from, above all those that score high, with weights that make up for the rest."""
        ranks = np.argsort(np.argsort(-scores))
        chances = np.where(self.on, min(1, 40 / max(1, self.on.sum())), np.minimum(1, 25 / (ranks + 1)))
        places = np.flatnonzero((np.random.default_rng(len(ranks)).random(len(ranks)) < chances) & self.counts)
        return places, self.weight / chances[places]


class Sampler:
    def __init__(self, web: Web) -> None:
        self._web, self._chance = web, random.Random(web.name)
        self._features = [page.features for page in web.pages]
        self._evidence = [Evidence.of(page, [np.zeros(0)]) for page in self._features]
        self._vectors = np.array([page.vector for page in self._features])
        self._all = list(range(len(web.paths)))
        self._starts = [web.places[path] for path in web.starts if path in web.places] or [0]
        self._whole_site = None

    def samples(self):
        for labels in self._web.topics:
            if self._web.mask(labels.on).sum() >= 2:
                yield from (self._of_subject if self._web.name == WIKI else self._of_chapter)(labels)
        extremes = [Labels([text], set(self._web.paths)) for text in self._web.whole]
        extremes += [
            Labels([text], set()) for text in self._chance.sample(described_topics()["strays"], _STRAYS_A_SITE)
        ]
        for labels in extremes if self._web.name != WIKI else ():
            kind, topic = "all" if labels.on else "stray", Topic(labels.descriptions)
            yield self._crawled(kind, topic, labels, 60)
            yield self._crawled(kind, topic, labels, self._size(2, 40), is_focused=self._chance.random() < 0.7)
            if labels.on or self._chance.random() < 0.3:
                yield self._sample(kind, topic, labels, self._all)
            if labels.on:
                yield self._crawled(kind, topic, labels, self._size(30, 200), is_focused=False)

    def _of_chapter(self, labels):
        for text in labels.descriptions:
            topic = Topic([text])
            yield self._sample("whole", topic, labels, self._all)
            yield self._crawled("part", topic, labels, budget_for(self._web, labels))
            yield from self._replayed("focused", text, labels)
            yield self._crawled("part", topic, labels, self._size(3, 300), is_focused=self._chance.random() < 0.7)
        if len(labels.on) >= 6:
            topic = Topic(labels.descriptions[: self._chance.random() < 0.3], examples=self._examples(labels))
            yield self._crawled("examples", topic, labels, self._size(20, 500))

    def _of_subject(self, labels):
        on = np.flatnonzero(self._web.mask(labels.on)).tolist()
        off = sorted(set(self._all) - set(on))
        name, pick, budget = labels.descriptions[0], self._pick, min(len(on), _MAX_WIKI_PAGES) + 3
        fuller = labels.descriptions[-1] if labels.benchmark else f"{name}: {', '.join(self._typical_words(on))}"
        yield self._crawled("wiki", Topic([fuller]), labels, budget)
        yield from self._replayed("harvest", fuller, labels)
        language = self._chance.choice(list(SCRIPTS))
        for text in name, translated(fuller, language, self._chance) or name:
            yield self._crawled("wiki", Topic([text]), labels, round(budget * self._chance.uniform(0.5, 2)))
        topic = Topic([self._chance.choice([name, fuller])])
        for texts in [], [], [fuller]:
            yield self._crawled("shown", Topic(texts, examples=self._examples(labels)), labels, budget)
        yield self._sample("wiki", topic, labels, pick(on, 3, 40) + pick(off, 50, 600))
        yield self._sample("wiki", topic, labels, pick(on, 1, 5) + pick(off, 1, 8), self._size(1, 300) - 1)
        yield self._sample("wiki", topic, labels, pick(on, 1, 80) + pick(off, 1, 3)[1:], self._size(1, 300) - 1)
        yield self._sample("wiki", topic, labels, pick(off, 1, 60), self._size(1, 300) - 1)
        for language in "en", self._chance.choice(list(SCRIPTS)):
            yield self._bare(topic, labels, pick(on, 8, 40) + pick(off, 30, 150), language)
        yield self._bare(None, labels, pick(on, 8, 40) + pick(off, 30, 150), self._chance.choice(["en", *SCRIPTS]))
        yield self._bare(topic, labels, pick(on, 1, 30) + pick(off, 1, 6), self._chance.choice(["en", *SCRIPTS]))

    def _size(self, least, most):
        return round(np.exp(self._chance.uniform(np.log(least), np.log(most))))

    def _pick(self, places, least, most):
        return self._chance.sample(places, min(len(places), self._size(least, most)))

    def _examples(self, labels):
        places = self._pick(np.flatnonzero(self._web.mask(labels.on)).tolist(), 2, 4)
        return [Example.of(self._features[place], is_positive=True) for place in places]

    def _typical_words(self, on):
        """Some plain words that a subject's pages have and others lack, as a user might list them."""

        def shares(places):
            texts = (set(words(self._web.pages[place].content.text[:3000])) for place in places)
            found = defaultdict(float)
            for word in (word for text in texts for word in text):
                found[word] += 1 / len(places)
            return found

        own, others = shares(on), shares(self._chance.sample(self._all, 200))
        plain = sorted(word for word in own if len(word) > 3 and is_telling(word) and glossary.is_english_word(word))
        return self._pick(
            sorted(plain, key=lambda word: -own[word] * np.log(own[word] / (others[word] + 0.02)))[:20], 2, 6
        )

    def _replayed(self, kind, text, labels):
        """By the crawler as it is, which fetches more pages that are nearly on topic than any guess at it does."""
        web, topic = self._web, Topic([text])
        log = crawl(web, text, budget_for(web, labels))
        fetched = [web.places[path] for path in dict.fromkeys(log) if path in web.places]
        for name, places in (
            (kind, fetched),
            ("early", fetched[: self._size(len(fetched) / 4, len(fetched))] or fetched),
        ):
            waiting = set(np.concatenate([web.links[place] for place in places]).tolist()) - {-1, *places}
            yield self._sample(name, topic, labels, places, len(waiting))

    def _crawled(self, kind, topic, labels, budget, *, is_focused=True):
        """Best first, by a noisy guess that knows about as much as the link scorer does; or breadth first."""
        closeness = self._vectors @ topic.subjects[0].vector
        noise = np.random.default_rng(self._chance.randrange(2**32)).normal(size=len(closeness))
        promise = closeness / closeness.std() + 1.5 * self._web.mask(labels.on) + noise if closeness.any() else noise
        promise += 0.3 * np.log1p(list(map(len, self._web.links)))
        queue, seen, fetched = [(-np.inf, place) for place in self._starts], set(self._starts), []
        while queue and len(fetched) < budget:
            fetched.append(place := heapq.heappop(queue)[1])
            for target in self._web.links[place].tolist():
                if target >= 0 and target not in seen:
                    seen.add(target)
                    heapq.heappush(queue, (-promise[target] if is_focused else len(seen), target))
        return self._sample(kind, topic, labels, fetched, len(queue))

    def _sample(self, kind, topic, labels, places, waiting=0):
        web, is_whole, places = self._web, places is self._all, sorted(places)
        if not (site := is_whole and self._whole_site):
            renumbered = np.full(len(self._all) + 1, -1)
            renumbered[places] = range(len(places))
            urls, links = [url_of(web.paths[n]) for n in places], [renumbered[web.links[n]] for n in places]
            site = Site(urls, [self._evidence[n] for n in places], links, waiting)
            self._whole_site = site if is_whole else self._whole_site
        return self._labelled(kind, topic, labels, places, site, [self._features[n] for n in places])

    def _bare(self, topic, labels, places, language):
        """Short pages with no titles, names or links, as on many a plain site. With no topic, examples give it."""
        self._chance.shuffle(places)
        length, pages = self._size(150, 1500), []
        for place in places:
            text = self._web.pages[place].content.text
            start = self._chance.randrange(max(1, len(text) // 3))
            text = text[start : start + length]
            pages.append(
                page_features("", text if language == "en" else translated(text, language, self._chance), language)
            )
        if topic is None:
            on = [page for page, place in zip(pages, places, strict=True) if self._web.paths[place] in labels.on]
            topic = Topic([], examples=[Example.of(page, is_positive=True) for page in on[:3]])
        urls = sorted(url_of(str(number)) for number in range(len(places)))
        evidence = [Evidence.of(page, [np.zeros(0)]) for page in pages]
        return self._labelled("bare", topic, labels, places, Site(urls, evidence, [np.zeros(0)] * len(urls), 0), pages)

    def _labelled(self, kind, topic, labels, places, site, pages):
        web, (subject,) = self._web, topic.subjects
        on, either = web.mask(labels.on), web.mask(labels.either)
        facts = subject.facts(pages, topic.closeness(pages))
        missed = int(on.sum() - on[places].sum()) if kind == "focused" else 0
        name = subject.name or ""
        return Sample(
            labels.category or web.package,
            kind,
            name,
            labels.benchmark,
            subject,
            site,
            facts,
            on[places],
            ~either[places],
            missed,
        )


def translated(text, language, chance):
    """Word by word, through the glossary backwards. It stands in for text in other languages, which has no labels."""
    known = _words_by_gloss(SCRIPTS[language])
    return " ".join(chance.choice(known[word]) for word in words(text) if word in known)


@cache
def _words_by_gloss(script_name):
    found = defaultdict(list)
    for word in sorted(word for word in glossary._trie("pieces") if script(word) == script_name):
        for gloss, share in glossary.glosses_of(word)[:2]:
            if share > 0.15:
                found[gloss].append(word)
    return dict(found)
