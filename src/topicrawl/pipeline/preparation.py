"""The stages that take time: the user's readers, the browser, records, and the judge.

Many documents are in them at once, and nothing that they write says what became of a URL.
"""

import logging
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace

from topicrawl.net.messages import Response
from topicrawl.pipeline.judges import PageJudge
from topicrawl.pipeline.parsed import Document, ForCustomReader, Parsed, ParsedPage, ReadFailure
from topicrawl.pipeline.readers import convert
from topicrawl.pipeline.records import RecordStage
from topicrawl.pipeline.render import Renderer
from topicrawl.pipeline.stand_ins import StandIns
from topicrawl.pipeline.symptoms import Screen
from topicrawl.plugins.calls import Plugin

_log = logging.getLogger(__name__)


class Preparation:
    def __init__(
        self,
        read: Callable[[Response], Awaitable[Parsed]],
        readers: Mapping[str, Plugin],
        stand_ins: StandIns,
        renderer: Renderer | None,
        records: RecordStage,
        judge: PageJudge,
    ) -> None:
        self._read = read
        self._readers = readers
        self._stand_ins = stand_ins
        self._renderer = renderer
        self._records = records
        self._judge = judge
        self.at_judge = 0
        """How many pages are waiting for their verdicts."""

    async def prepare(self, document: Document, *, may_render: bool, screen: Screen | None = None) -> Document:
        response, parsed = document.response, document.parsed
        if isinstance(parsed, ForCustomReader):
            response, parsed = await self._convert(response, parsed.media_type)
        parsed = self._screened(response, parsed)
        # To run a wall's scripts would be to get around it.
        if isinstance(parsed, ParsedPage) and not parsed.wall and self._renderer and may_render:
            response, parsed = await self._renderer.improve(response, parsed)
            parsed = self._screened(response, parsed)
        if isinstance(parsed, ReadFailure) and parsed.traceback:
            _log.error("Could not read %s\n%s", response.url, parsed.traceback)
        symptom = screen.symptom_of(response.url, parsed) if screen else None
        if not isinstance(parsed, ParsedPage) or symptom or (screen and screen.is_probe):
            return replace(document, response=response, parsed=parsed, symptom=symptom)
        if not parsed.wall:
            parsed = await self._records.with_records(response, parsed)
        self.at_judge += 1
        try:
            judgement = await self._judge.judge(response.url, parsed)
        finally:
            self.at_judge -= 1
        return replace(document, response=response, parsed=parsed, judgement=judgement)

    def _screened(self, response: Response, parsed: Parsed) -> Parsed:
        return self._stand_ins.screen(response, parsed) if isinstance(parsed, ParsedPage) else parsed

    async def _convert(self, response: Response, media_type: str) -> tuple[Response, Parsed]:
        converted = await convert(response, media_type, self._readers)
        if isinstance(converted, ReadFailure):
            return response, converted
        return converted, await self._read(converted)
