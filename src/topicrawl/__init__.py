"""A focused web crawler: name a topic and get the part of the web that is about it."""

from importlib import import_module
from typing import TYPE_CHECKING

from topicrawl.errors import (
    CrawlError,
    FolderBusyError,
    FolderError,
    InputError,
    InputWarning,
    MissingExtraError,
    ProviderError,
    TopicrawlError,
    WrapperWarning,
)
from topicrawl.version import VERSION

if TYPE_CHECKING:
    from topicrawl.api import (
        annotate,
        crawl,
        crawl_async,
        fetch_records,
        import_pages,
        mark,
        merge,
        name_column,
        refresh,
        rejudge,
        remove,
        reread,
        restore,
        stream,
        stream_async,
        teach,
    )
    from topicrawl.corpus.changes import Change, Refreshed
    from topicrawl.corpus.chunks import Chunk
    from topicrawl.corpus.corpus import Corpus, open
    from topicrawl.corpus.corrections import Removed
    from topicrawl.corpus.dropped import DroppedGroup, DroppedUrl
    from topicrawl.corpus.explanation import Explanation
    from topicrawl.corpus.hubs import Hubs, RankedPage
    from topicrawl.corpus.outlines import OutlineEntry
    from topicrawl.corpus.record_exports import export_records
    from topicrawl.corpus.status import Status
    from topicrawl.engine.progress import Progress
    from topicrawl.inputs.documents import extract
    from topicrawl.options import CrawlOptions, ImportOptions, RefreshOptions
    from topicrawl.pages.classifier.model import BlockModel
    from topicrawl.pages.facts.annotations import Annotation
    from topicrawl.pages.facts.values import Money
    from topicrawl.pages.page import Page
    from topicrawl.pages.training.adaptation import Adaptation, TextChange
    from topicrawl.pages.training.scores import BlockScore
    from topicrawl.protocols import Candidate, FetchRequest, PageText
    from topicrawl.records.pages import ResultPage
    from topicrawl.records.tables import Column, Record, Records
    from topicrawl.records.wrapper import Wrapper, extract_records
    from topicrawl.search.feedback.attributes import AttributeSuggestion
    from topicrawl.search.feedback.history import History, LoggedSearch, Vote
    from topicrawl.search.feedback.questions import ColumnQuestion
    from topicrawl.search.hits import Facet, FacetValue, Hit, Hits, Passage, Passages, SectionHit
    from topicrawl.store.reasons import Ending, Guess, Reason
    from topicrawl.store.stored_pages import StoredPage
    from topicrawl.store.stored_records import RecordList
    from topicrawl.urls.genre.classifier import UrlClassifier
    from topicrawl.urls.rules.learner import UrlRules
    from topicrawl.urls.rules.wording import UrlRule

__version__ = VERSION
__all__ = [
    "Adaptation",
    "Annotation",
    "AttributeSuggestion",
    "BlockModel",
    "BlockScore",
    "Candidate",
    "Change",
    "Chunk",
    "Column",
    "ColumnQuestion",
    "Corpus",
    "CrawlError",
    "CrawlOptions",
    "DroppedGroup",
    "DroppedUrl",
    "Ending",
    "Explanation",
    "Facet",
    "FacetValue",
    "FetchRequest",
    "FolderBusyError",
    "FolderError",
    "Guess",
    "History",
    "Hit",
    "Hits",
    "Hubs",
    "ImportOptions",
    "InputError",
    "InputWarning",
    "LoggedSearch",
    "MissingExtraError",
    "Money",
    "OutlineEntry",
    "Page",
    "PageText",
    "Passage",
    "Passages",
    "Progress",
    "ProviderError",
    "RankedPage",
    "Reason",
    "Record",
    "RecordList",
    "Records",
    "RefreshOptions",
    "Refreshed",
    "Removed",
    "ResultPage",
    "SectionHit",
    "Status",
    "StoredPage",
    "TextChange",
    "TopicrawlError",
    "UrlClassifier",
    "UrlRule",
    "UrlRules",
    "Vote",
    "Wrapper",
    "WrapperWarning",
    "annotate",
    "crawl",
    "crawl_async",
    "export_records",
    "extract",
    "extract_records",
    "fetch_records",
    "import_pages",
    "mark",
    "merge",
    "name_column",
    "open",
    "refresh",
    "rejudge",
    "remove",
    "reread",
    "restore",
    "stream",
    "stream_async",
    "teach",
]

# Names are imported when first used, so that `--help` and each reader process start quickly.
_HOMES = {
    "api": [
        "annotate",
        "crawl",
        "crawl_async",
        "fetch_records",
        "import_pages",
        "mark",
        "merge",
        "name_column",
        "refresh",
        "rejudge",
        "remove",
        "restore",
        "reread",
        "stream",
        "stream_async",
        "teach",
    ],
    "protocols": ["Candidate", "FetchRequest", "PageText"],
    "search.feedback.attributes": ["AttributeSuggestion"],
    "search.feedback.history": ["History", "LoggedSearch", "Vote"],
    "search.hits": ["Facet", "FacetValue", "Hit", "Hits", "Passage", "Passages", "SectionHit"],
    "corpus.outlines": ["OutlineEntry"],
    "search.feedback.questions": ["ColumnQuestion"],
    "corpus.changes": ["Change", "Refreshed"],
    "corpus.chunks": ["Chunk"],
    "corpus.corpus": ["Corpus", "open"],
    "corpus.explanation": ["Explanation"],
    "corpus.hubs": ["Hubs", "RankedPage"],
    "corpus.corrections": ["Removed"],
    "corpus.dropped": ["DroppedGroup", "DroppedUrl"],
    "options": ["CrawlOptions", "ImportOptions", "RefreshOptions"],
    "store.stored_pages": ["StoredPage"],
    "corpus.record_exports": ["export_records"],
    "store.stored_records": ["RecordList"],
    "pages.facts.annotations": ["Annotation"],
    "corpus.status": ["Status"],
    "engine.progress": ["Progress"],
    "pages.training.adaptation": ["Adaptation", "TextChange"],
    "pages.training.scores": ["BlockScore"],
    "pages.classifier.model": ["BlockModel"],
    "inputs.documents": ["extract"],
    "pages.page": ["Page"],
    "records.pages": ["ResultPage"],
    "records.tables": ["Column", "Record", "Records"],
    "pages.facts.values": ["Money"],
    "records.wrapper": ["Wrapper", "extract_records"],
    "store.reasons": ["Ending", "Guess", "Reason"],
    "urls.genre.classifier": ["UrlClassifier"],
    "urls.rules.learner": ["UrlRules"],
    "urls.rules.wording": ["UrlRule"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"topicrawl.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'topicrawl' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
