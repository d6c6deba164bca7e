"""`Wrapper`, which is learnt from a site's result pages and reads its others, and `extract_records`."""

import os
import warnings
from collections.abc import Iterable

from topicrawl.errors import InputError, WrapperWarning
from topicrawl.models.garbage import without_collections
from topicrawl.records.files import Rules, read_wrapper, write_wrapper
from topicrawl.records.pages import Parsed, ResultPage
from topicrawl.records.tables import Column, Records
from topicrawl.records.wrapping import NO_LIST, apply_rules, choose_list, learn_rules, read_spans


class Wrapper:
    """Knows where a site's records are, how they divide, and what their columns are called."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    @classmethod
    def learn(cls, pages: Iterable[ResultPage], *, list_number: int | None = None) -> "Wrapper":
        """From pages of one template. `list_number` picks another of the first page's lists, counting from 1."""
        given = [pages] if isinstance(pages, ResultPage | str | bytes) else list(pages)
        if not given:
            raise InputError("A wrapper is learnt from pages. Give at least one ResultPage.")
        with without_collections():
            return cls(learn_rules([Parsed.of(page) for page in given], list_number))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Wrapper":
        return cls(read_wrapper(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """As JSON, in which columns can be renamed, reordered and removed."""
        write_wrapper(self._rules, path)

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(placed.column for placed in self._rules.columns)

    def apply(self, html: str | bytes, url: str | None = None) -> Records:
        """If the page has changed so that the wrapper does not fit, `problem` says so, as does a `WrapperWarning`."""
        with without_collections():
            records = apply_rules(self._rules, Parsed.of(ResultPage(html, url)))
        if records.problem not in (None, NO_LIST):
            warnings.warn(WrapperWarning(records.problem), stacklevel=2)
        return records


def extract_records(
    html: str | bytes, url: str | None = None, query: str | None = None, *, list_number: int | None = None
) -> Records:
    """The records of a page's main list, or of another, counting from 1. If it has none, `problem` says so."""
    with without_collections():
        page = Parsed.of(ResultPage(html, url, query))
        found = choose_list(page, list_number)
        return (
            read_spans(learn_rules([page], list_number), page, page.pieces, found.spans)
            if found
            else Records(problem=NO_LIST)
        )
