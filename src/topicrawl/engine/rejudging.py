"""Changes what a crawl keeps, with no fetching: by the user's corrections, or by another threshold."""

from dataclasses import asdict

from topicrawl.engine.correcting import take_corrections
from topicrawl.engine.settings import settle, stored_settings
from topicrawl.engine.verdicts import Verdicts
from topicrawl.store.folder import Folder, State
from topicrawl.store.urls import UrlTable


def rejudge(folder: Folder, min_relevance: float | None) -> None:
    """In one transaction."""
    with folder.write() as db:
        state, urls = State(db), UrlTable(db)
        given = {} if min_relevance is None else {"min_relevance": min_relevance}
        settings = settle(stored_settings(db), given)
        state.set(settings=asdict(settings))
        verdicts = Verdicts(db, settings, urls)
        take_corrections(folder, db, verdicts)
        if given:
            verdicts.give_reasons()
        urls.save_tally()
        db.execute("COMMIT")
