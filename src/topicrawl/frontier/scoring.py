"""Chooses a crawl's link scorer, and tells the links that are not worth scoring."""

import math
import re
from collections.abc import Collection
from functools import partial

from topicrawl.config.settings import Settings
from topicrawl.focus.languages import Languages
from topicrawl.focus.link_scorer import BreadthFirst, CustomScorer, LearnedScorer, LinkScorer, SoftFocus
from topicrawl.focus.topic import Topic
from topicrawl.pages.media_types import type_by_suffix
from topicrawl.plugins.calls import Plugin, user_code, wrong_result
from topicrawl.protocols import Candidate
from topicrawl.text.languages import is_indic
from topicrawl.text.romanisation import romanise

# Not js or css: pages do not link to their scripts, but they do link to pages about Node.js.
_FILE_SUFFIX = re.compile(
    r"\.(?:png|jpe?g|gif|webp|svg|ico|mp[34]|webm|avi|mov|ogg|wav|zip|gz|tgz|bz2|xz|7z|rar|exe|dmg|iso|deb|rpm|apk"
    r"|woff2?)(?:\?|$)",
    re.IGNORECASE,
)


def looks_like_a_file(url: str, custom_types: Collection[str]) -> bool:
    """One that neither we nor the user's readers can read."""
    return bool(_FILE_SUFFIX.search(url)) and not (custom_types and type_by_suffix(url) in custom_types)


def choose_scorer(settings: Settings, topic: Topic, languages: Languages, plugin: Plugin | None) -> LinkScorer:
    if plugin:
        return CustomScorer(languages, partial(_custom_scores, plugin))
    is_judged = settings.has_topic or "judge" in settings.plugins
    if (settings.focus == "learned" and settings.languages) or (settings.focus in ("learned", "hard") and is_judged):
        may_be_romanised = any(map(is_indic, settings.languages)) or any(
            romanise(own) != own for own in settings.topics
        )
        return LearnedScorer(languages, topic, may_be_romanised=may_be_romanised)
    return SoftFocus(languages) if is_judged and settings.focus != "none" else BreadthFirst(languages)


def _custom_scores(plugin: Plugin, links: list[Candidate]) -> list[float]:
    count = len(links)
    result = plugin.call_here(links)
    with user_code(plugin.name):  # A generator runs only now.
        given = list(result) if hasattr(result, "__iter__") else []
    scores = [float(score) for score in given if hasattr(score, "__float__")]
    if not len(given) == len(scores) == count or not all(map(math.isfinite, scores)):
        raise wrong_result(plugin.name, f"a finite number for each of the {count} links", given or result)
    return scores
