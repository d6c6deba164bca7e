"""Who says how relevant a page is: the topic, or the user's own judge."""

import math
from dataclasses import replace
from typing import Protocol

from topicrawl.focus.topic import Judgement, Topic
from topicrawl.models.timings import Stage, timed
from topicrawl.pipeline.parsed import ParsedPage
from topicrawl.plugins.calls import Plugin, wrong_result
from topicrawl.protocols import PageText


class PageJudge(Protocol):
    async def judge(self, url: str, page: ParsedPage) -> Judgement:
        """From the page alone, and so perhaps for the time being. Several pages may be judged at once."""


class TopicJudge:
    """With no topic, it keeps every page."""

    def __init__(self, topic: Topic) -> None:
        self._topic = topic

    async def judge(self, url: str, page: ParsedPage) -> Judgement:
        with timed(Stage.JUDGING):
            return self._topic.judge(page.features)


class CustomJudge:
    def __init__(self, plugin: Plugin, topic: Topic, min_relevance: float) -> None:
        """The topic still names a page's node, and which of several topics it is closest to."""
        self._plugin = plugin
        self._topic = topic
        self._min_relevance = min_relevance

    async def judge(self, url: str, page: ParsedPage) -> Judgement:
        content = page.content
        relevance = 0.0
        if content.text and content.rights.may_keep:
            relevance = _relevance(
                await self._plugin.call(PageText(url, content.title, content.text, content.language))
            )
        return replace(
            self._topic.judge(page.features),
            relevance=relevance,
            is_in_focus=relevance >= self._min_relevance,
            grounds="your judge said so",
            evidence=None,
            revision=None,
        )


def _relevance(result: object) -> float:
    try:
        number = float(result) if hasattr(result, "__float__") else math.nan
    except (TypeError, ValueError):
        number = math.nan
    if not 0 <= number <= 1:
        raise wrong_result("judge", "a number from 0 to 1, or True or False", result)
    return number
