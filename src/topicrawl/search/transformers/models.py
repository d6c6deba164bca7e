"""A corpus's transformers: loaded when a search first needs them, with a thread that embeds while it is open."""

import logging
import threading
import warnings
import weakref

from topicrawl.errors import InputWarning, TopicrawlError
from topicrawl.search.index import Index
from topicrawl.search.indexing import OnProgress
from topicrawl.search.matching import Matching
from topicrawl.search.transformers.choice import Choice, Models, chosen, loaded
from topicrawl.search.transformers.embedding import embed_missing
from topicrawl.search.transformers.opinion import Opinion
from topicrawl.search.view import View
from topicrawl.store.embeddings import Embeddings
from topicrawl.store.folder import Folder
from topicrawl.store.sketches import Sketches

_log = logging.getLogger(__name__)


class _Embedding:
    """One pass over the passages, in the background."""

    def __init__(self, index: Index, view: View, models: Models) -> None:
        self.view, self.models = view, models
        done, total = Embeddings(view.metadata.db, models.embedder.identity).counts()
        self.share = done / total if total else 1.0
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._work, args=[index], name="topicrawl embed", daemon=True)
        if done < total:
            self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def end(self) -> None:
        self._stop.set()
        if self.is_running and self._thread is not threading.current_thread():
            self._thread.join()

    def _work(self, index: Index) -> None:
        def note(done: int, total: int) -> None:
            self.share = done / max(1, total)

        try:
            embed_missing(index, self.models.embedder, note, self._stop)
        except TopicrawlError:  # Search does without, and another pass begins when the index changes.
            _log.warning("Passages could not be embedded", exc_info=True)
        else:
            self.share = self.share if self._stop.is_set() else 1.0


class SearchModels:
    def __init__(self, folder: Folder, index: Index) -> None:
        self._folder, self._index = folder, index
        self._loaded: dict[Choice, Models | None] = {}
        self._passes: list[_Embedding] = []
        """The latest, if there is one."""
        self._sketches: tuple[tuple[object, ...], Sketches] | None = None
        weakref.finalize(self, _end, self._passes)  # ONNX Runtime aborts if the process exits under it.

    def close(self) -> None:
        _end(self._passes)

    def consult(self, view: View, matching: Matching) -> Opinion | None:
        """The caller holds the index, as for `share`."""
        if not matching.has_words or not (models := self._models()):
            return None
        # Vectors come into use between passes, so that results keep their order while someone pages through them.
        state = view, models, self._kept_up(view, models).is_running
        if self._sketches is None or self._sketches[0] != state:
            self._sketches = state, Embeddings(view.metadata.db, models.embedder.identity).sketches.load()
        return Opinion(view, matching, models, self._sketches[1])

    def share(self, view: View) -> float | None:
        """Of the passages, that are embedded. None if no transformers are in use."""
        return self._kept_up(view, models).share if (models := self._models()) else None

    def embed_all(self, on_progress: OnProgress | None) -> None:
        self.close()
        if choice := chosen(self._folder):
            models = self._loaded[choice] = loaded(choice)
            embed_missing(self._index, models.embedder, on_progress or (lambda *_: None), threading.Event())
        self._sketches = None

    def _kept_up(self, view: View, models: Models) -> _Embedding:
        latest = self._passes[0] if self._passes else None
        if latest is None or (not latest.is_running and (latest.view, latest.models) != (view, models)):
            self._passes[:] = [_Embedding(self._index, view, models)]
        return self._passes[0]

    def _models(self) -> Models | None:
        if (choice := chosen(self._folder)) is None:
            return None
        if choice not in self._loaded:
            self._loaded[choice] = None
            try:
                self._loaded[choice] = loaded(choice)
            except TopicrawlError as error:
                remedy = "Search goes on without; `topicrawl index DIR --no-models` ends this warning."
                warnings.warn(f"{error} {remedy}", InputWarning, stacklevel=2)
        return self._loaded[choice]


def _end(passes: list[_Embedding]) -> None:
    while passes:
        passes.pop().end()
