"""Made-up sites on one or a few subjects, from the taxonomy's words and from pieces of Wikispeedia's pages.

Real sites are often narrower, smaller and terser than manuals and encyclopaedias. Without these the judge would take a
site whose pages are all alike for one that is all on topic.
"""

import random

import numpy as np
from judge_samples import SCRIPTS, Sample, translated
from judge_sites import Web, url_of

from topicrawl.focus.evidence import Evidence
from topicrawl.focus.examples import Example
from topicrawl.focus.features import page_features
from topicrawl.focus.outline import built_in_outline
from topicrawl.focus.site import Site
from topicrawl.focus.taxonomy import built_in_taxonomy
from topicrawl.focus.topic import Topic
from topicrawl.text.common_words import telling_words

_OF_TAXONOMY, _FOR_EACH_SUBJECT = 1200, 8
_UNRELATED = 0.3  # The cosine under which two nodes are plainly other subjects.


def of_taxonomy():
    chance, nodes, vectors = random.Random(0), built_in_outline(), built_in_taxonomy().vectors

    def writer(node):
        below = chance.choice([other for other in nodes if node.holds(other.path)])
        vocabulary = telling_words(f"{below.description} {node.description if chance.random() < 0.5 else ''}")
        vocabulary += telling_words(" ".join(own.description for own in chance.sample(nodes, 9)))[
            :: chance.choice([9, 99])
        ]
        return lambda count: " ".join(f"the {word}" for word in chance.choices(vocabulary, k=count // 2))

    for _ in range(_OF_TAXONOMY):
        node = chance.choice([own for own in nodes if own.path.count("/") <= chance.choice([0, 1, 2, 2])])
        others = [own for own in nodes if vectors[own.path] @ vectors[node.path] < _UNRELATED]
        others = [own for own in others if own.path.split("/")[0] != node.path.split("/")[0]]
        some = chance.sample(telling_words(node.description), 2)
        texts = [node.name, node.name, f"{node.name}: {node.description}", " and ".join(some)]
        topic = Topic([], [node.path]) if chance.random() < 0.15 else Topic([chance.choice(texts)])
        yield _site("made up", topic, writer(node), list(map(writer, chance.sample(others, 3))), chance)


def of_subjects(web: Web):
    chance = random.Random(0)
    texts = {
        labels.category: [web.pages[n].content.text for n in np.flatnonzero(web.mask(labels.on))]
        for labels in web.topics
    }

    def writer(labels):
        return lambda count: " ".join(chance.choice(texts[labels.category])[: 10 * count].split()[:count])

    for labels in web.topics:
        others = [other for other in web.topics if other.category.split("/")[0] != labels.category.split("/")[0]]
        others = [other for other in others if len(other.on & (labels.on | labels.either)) < 0.03 * len(other.on)]
        for _ in range(_FOR_EACH_SUBJECT):
            topic = Topic([chance.choice(labels.descriptions)])
            yield _site(labels.category, topic, writer(labels), list(map(writer, chance.sample(others, 3))), chance)


def _site(group, topic, write_on, other_writers, chance):
    def size(least, most):
        return round(np.exp(chance.uniform(np.log(least), np.log(most))))

    def page(write, title=""):
        text = write(max(6, round(length * chance.uniform(0.7, 1.4))))
        text = text if language == "en" else translated(text, language, chance)
        return page_features(title, text, language)

    length, language = size(12, 300), chance.choice(["en"] * 9 + list(SCRIPTS))
    count, share = size(1, 90), chance.choice([0, 0, 0, 1, 1, 0.1, 0.3, 0.5, 0.5, 0.8])
    other_writers = other_writers[: chance.choice([1, 1, 2, 3])]
    on = np.array([chance.random() < share for _ in range(count)])
    on[0] &= share == 1 and chance.random() < 0.6  # The front page.
    if chance.random() < 0.5:
        on[1:] = np.sort(on[1:])[:: chance.choice([1, -1])]
    writers = [write_on if is_on else chance.choice(other_writers) for is_on in on]
    has_titles, stem = chance.random() < 0.4, chance.choice(["", "page", "pages/article-"])
    pages = [page(write, write(6) if has_titles and language == "en" else "") for write in writers]
    if chance.random() < 0.15:
        shown = [Example.of(page(write_on), is_positive=True) for _ in range(chance.choice([1, 1, 2, 3]))]
        topic = Topic([], examples=shown)
    urls = [url_of(""), *(url_of(f"{stem}{number:02}") for number in range(1, count))]
    waiting = chance.choice([0, 0, size(1, 300)])
    shape = chance.choice([lambda n: [], lambda n: [0], lambda n: [n + 1], lambda n: chance.choices(range(count), k=3)])
    links = [[*range(1, count), *[-1] * waiting], *(shape(number) for number in range(1, count))]
    links = [np.array([target if target < count else -1 for target in dict.fromkeys(own)], int) for own in links]
    site = Site(urls, [Evidence.of(own, [np.zeros(0)]) for own in pages], links, waiting)
    (subject,) = topic.subjects
    facts = subject.facts(pages, topic.closeness(pages))
    return Sample(group, "plain", subject.name or "", None, subject, site, facts, on, np.ones(count, bool), 0)
