"""Fetches and reads on this machine. A cluster's workers each run one of these."""

from collections.abc import Callable

from topicrawl.executor.jobs import Answer, FetchJob, ReaderConfig, Readers, ReadJob, WorkerConfig
from topicrawl.executor.reader_pool import ReaderPool
from topicrawl.net.custom_fetcher import CustomFetcher
from topicrawl.net.fetcher import Fetcher, HttpFetcher
from topicrawl.net.messages import Failure, is_retryable
from topicrawl.pipeline.parsed import Document, Parsed
from topicrawl.pipeline.records import RecordsJob, RecordsResult
from topicrawl.plugins.calls import Plugin


class LocalExecutor:
    size = 1

    def __init__(self, fetcher: Fetcher, readers: Readers) -> None:
        self._fetcher = fetcher
        self._readers = readers

    async def address_of(self, url: str) -> str | None:
        return await self._fetcher.address_of(url)

    async def fetch(self, job: FetchJob, on_answer: Callable[[Answer], None]) -> Document | None:
        result = await self._fetcher.fetch(job.request)
        if job.expected is None or isinstance(result, Failure) or is_retryable(result):
            on_answer(Answer(result))
            return None
        on_answer(Answer(result, len(result.body)))
        return Document(result, await self.read(ReadJob(result, job.expected)))

    async def read(self, job: ReadJob) -> Parsed:
        return await self._readers.read(job)

    async def read_records(self, job: RecordsJob) -> RecordsResult:
        return await self._readers.read_records(job)

    async def close(self) -> None:
        await self._readers.close()
        await self._fetcher.close()


def local_readers(config: ReaderConfig) -> Readers:
    return ReaderPool(config)


def local_executor(config: WorkerConfig, plugin: Plugin | None = None) -> LocalExecutor:
    """`plugin` is the user's own fetcher."""
    fetcher = (
        CustomFetcher(plugin, config.options, config.guard) if plugin else HttpFetcher(config.options, config.guard)
    )
    return LocalExecutor(fetcher, local_readers(config.readers))
