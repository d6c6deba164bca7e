"""Stand-ins that make tests quick."""

import asyncio
import pickle
import threading

from topicrawl.executor.reader_pool import ReaderPool
from topicrawl.executor.reader_process import run_job
from topicrawl.pages.classifier.model import model_in

_ONE_AT_A_TIME = threading.Lock()


class ReadersInThisProcess(ReaderPool):
    """They do the same jobs, with no process to start, and so with no limit on time or memory."""

    def __init__(self, config):
        super().__init__(config)
        self._model = model_in(config.model)

    async def _run(self, job):
        def work():
            with _ONE_AT_A_TIME:
                return pickle.loads(pickle.dumps(run_job(job, self._model, self._options)))

        return await asyncio.to_thread(work)
