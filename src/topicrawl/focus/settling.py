"""The verdicts on a site's pages, taken together. They depend on the pages, the topic and the marks alone."""

from dataclasses import dataclass

import numpy as np

from topicrawl.focus.grounds import YOUR_WORD, SiteGrounds, own_grounds
from topicrawl.focus.judge_model import built_in_judge
from topicrawl.focus.marks import Marked, moved, worth_asking
from topicrawl.focus.signals import probabilities, rounded
from topicrawl.focus.site import Site
from topicrawl.focus.topic import Topic
from topicrawl.models.threads import one_thread


@dataclass(frozen=True, slots=True)
class Settled:
    relevance: float
    topic: str | None
    grounds: str
    worth_asking: float


@one_thread()
def settle(topic: Topic, site: Site, on: Marked, off: Marked, threshold: float) -> list[Settled]:
    model, subjects, facts = built_in_judge(), topic.all_subjects, topic.facts_in(site.evidence)
    alone = topic.relevances(probabilities(np.array(list(map(model.alone, subjects, facts))))).max(axis=0)
    beliefs = probabilities(np.array([model.on_site(*pair, site) for pair in zip(subjects, facts, strict=True)]))
    by_subject = topic.relevances(beliefs)
    unmarked = rounded(by_subject.max(axis=0))
    relevance = rounded(probabilities(moved(site, np.log(unmarked / (1 - unmarked)), on, off, model.marks)))
    relevance[list(on.places)] = 1
    relevance[list(off.places)] = 0
    of_site = SiteGrounds(site, alone, unmarked, relevance, threshold)
    worths, settled = worth_asking(site, relevance, threshold).round(4), []
    for page, place in enumerate(by_subject.argmax(axis=0).tolist()):
        grounds = topic.exclusions(place, beliefs[:, page]) or of_site.of(page)
        grounds += own_grounds(subjects[place], facts[place], page)
        said = YOUR_WORD if relevance[page] in (0, 1) else "; ".join(grounds)
        settled.append(Settled(float(relevance[page]), subjects[place].name, said, float(worths[page])))
    return settled
