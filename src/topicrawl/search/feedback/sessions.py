"""Logs searches, groups them into sessions, and credits a click to the queries that led to it."""

import secrets
from datetime import UTC, datetime

from topicrawl.search.documents import RECORD_MARK
from topicrawl.search.feedback.clicks import chance_of_a_look
from topicrawl.search.feedback.rewording import is_rewording
from topicrawl.search.filters import OF_EVERY_PAGE
from topicrawl.search.hits import Hits
from topicrawl.search.queries import Asked, parse
from topicrawl.store.search_log import SearchLog, SearchRow

_SESSION_GAP_SECONDS = 30 * 60  # The convention in studies of search logs.
_OF_EARLIER_TRY, _MAX_TRIES = 0.5, 3


def continued_search(log: SearchLog, client: str, asked: Asked, offset: int) -> SearchRow | None:
    """Further pages of a query, and coming straight back to it, are the same search."""
    search = _if_recent(log.last_of(client, asked.text if offset else None))
    return search if search and search.query == asked.text else None


def log_search(log: SearchLog, client: str, asked: Asked, hits: Hits, offset: int, boosts: dict[str, float]) -> str:
    """Returns its token. `boosts` are those of clicks, which stay as they are while the search is paged."""
    shown = {hit.key: offset + n for n, hit in enumerate(hits, 1)}
    if same := continued_search(log, client, asked, offset):
        log.set_shown(same.id, shown | same.shown)
        return same.token
    last = _if_recent(log.last_of(client))
    number = log.next_id()
    search = SearchRow(
        id=number,
        token=secrets.token_urlsafe(9),
        session=last.session if last else number,
        reformulates=last.id if last and _is_reformulation(last, asked) else None,
        at=datetime.now(UTC).timestamp(),
        query=asked.text,
        total=hits.total,
        question=question_of(log, asked),
        shown=shown,
        boosts=boosts,
    )
    log.add(client, search)
    _note_demand(log, asked, last)
    return search.token


def log_click(log: SearchLog, token: str, url: str) -> bool:
    """False if that search did not show the page. Only searches with a click count as having been looked at."""
    search = log.with_token(token)
    if search is None:
        return False
    if url not in search.shown:  # A record may be named by its URL.
        records = [key for key in search.shown if key.startswith(url + RECORD_MARK)]
        if not records:
            return False
        url = records[0] if len(records) == 1 else url
    if not log.add_click(search.id, url):
        return True
    if search.question is not None:
        for other, rank in search.shown.items():  # A rank is set to 0 once its look has been counted.
            log.credit(search.question, other, other == url, chance_of_a_look(rank) if rank else 0.0)
    log.set_shown(search.id, dict.fromkeys(search.shown, 0))
    credited, query = {search.question}, search.query
    for _ in range(_MAX_TRIES):
        search = log.with_id(search.reformulates)
        if search is None or search.is_clicked:
            break
        if search.question is not None and search.question not in credited and is_rewording(search.query, query):
            credited.add(search.question)
            log.credit(search.question, url, _OF_EARLIER_TRY, 0.0)
    return True


def question_of(log: SearchLog, asked: Asked) -> int | None:
    text = " ".join(part.typed for part in asked.parts if not part.name)
    has_words = any(not (part.name or part.is_excluded) for part in asked.parts)
    return log.question(asked.stems, text) if has_words and asked.stems else None


def asked_values(log: SearchLog) -> dict[str, str]:
    """For each attribute, the latest."""
    return {name: value for name, value in log.asked_values().items() if name not in OF_EVERY_PAGE}


def _if_recent(search: SearchRow | None) -> SearchRow | None:
    return search if search and datetime.now(UTC).timestamp() - search.at < _SESSION_GAP_SECONDS else None


def _is_reformulation(last: SearchRow, asked: Asked) -> bool:
    return bool(parse(last.query).stems & asked.stems) or is_rewording(last.query, asked.text)


def _note_demand(log: SearchLog, asked: Asked, last: SearchRow | None) -> None:
    """Also for attributes that no page has yet. A filter that stays on while the query is changed counts once."""
    before = {part.typed for part in parse(last.query).parts} if last else set()
    log.add_demand({part.name: part.value for part in asked.parts if part.name and part.typed not in before}.items())
