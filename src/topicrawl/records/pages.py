"""A result page: what the user gives, and the page once it is parsed."""

from dataclasses import dataclass
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser

from topicrawl.errors import InputError
from topicrawl.pages.decoding import decode, is_binary, query_encoding
from topicrawl.pages.document import parse
from topicrawl.records.segmentation.lists import FoundList, find_lists
from topicrawl.records.segmentation.pieces import Pieces
from topicrawl.records.segmentation.tree import build_tree
from topicrawl.urls.parsing import resolve, with_encoded_query


@dataclass(frozen=True, slots=True)
class ResultPage:
    """A page with a list on it. `url` is what its links are resolved against, and `query` what was searched for."""

    html: str | bytes
    url: str | None = None
    query: str | None = None
    encoding: str | None = None
    """The one that the page came in, which the queries of its links are in too. Bytes tell it themselves."""


class Parsed:
    def __init__(
        self, document: LexborHTMLParser, url: str | None, query: str | None = None, encoding: str = "utf-8"
    ) -> None:
        self._encoding = encoding
        self.document, self.url, self.query = document, url, query
        declared = document.css_first("base[href]")
        self.base = (declared and resolve(declared.attributes["href"] or "", url)) or url
        self._resolved: dict[str, str | None] = {}

    @classmethod
    def of(cls, page: ResultPage) -> "Parsed":
        if not isinstance(page, ResultPage):
            raise InputError(f"Give each page as ResultPage(html, url, query), not as {type(page).__name__}.")
        if not isinstance(html := page.html, str | bytes):
            raise InputError(f"Give a page's HTML as str or bytes, not as {type(html).__name__}.")
        encoding = page.encoding or (query_encoding(html, "") if isinstance(html, bytes) else "utf-8")
        if isinstance(html, bytes):
            html = "" if is_binary(html) else decode(html)
        return cls(parse(html)[0], resolve(page.url) if page.url else None, page.query, encoding)

    @cached_property
    def pieces(self) -> Pieces:
        return Pieces(build_tree(self.document))

    @cached_property
    def lists(self) -> list[FoundList]:
        return find_lists(self.pieces, self.query)

    @property
    def language(self) -> str:
        return (self.document.root and self.document.root.attributes.get("lang")) or ""

    def resolve(self, reference: str) -> str | None:
        """Without a URL for the page, a relative reference stays as it is written."""
        if reference not in self._resolved:
            is_relative = not self.base and ":" not in reference.partition("/")[0]
            self._resolved[reference] = (
                reference if is_relative else resolve(with_encoded_query(reference, self._encoding), self.base)
            )
        return self._resolved[reference]
