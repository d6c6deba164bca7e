"""Takes the user's corrections into a crawl, whether it is running or not."""

import sqlite3

from topicrawl.engine.verdicts import Verdicts
from topicrawl.store.changes import note_changes
from topicrawl.store.corrections import Correction, Kind, corrections_after, store_correction
from topicrawl.store.folder import Folder, State

_LISTING_PAGES = "SELECT DISTINCT page FROM sightings"
_TOUCHED = {
    Kind.ANNOTATION: "SELECT id FROM urls WHERE key = :subject",
    Kind.COLUMN_NAME: f"{_LISTING_PAGES} WHERE record IN (SELECT id FROM records WHERE wrapper = :subject)",
    Kind.SITE_REMOVAL: _LISTING_PAGES,
}


def take_corrections(folder: Folder, db: sqlite3.Connection, verdicts: Verdicts) -> set[Kind]:
    """Returns the kinds of those that were new."""
    state = State(db)
    if not (new := corrections_after(folder, state.get("last_correction", 0))):
        return set()
    state.set(last_correction=max(new))
    for correction in new.values():
        store_correction(db, correction)
        _note(db, correction)
    kinds = {correction.kind for correction in new.values()}
    if Kind.MARK in kinds:
        verdicts.take_marks([own for own in new.values() if own.kind == Kind.MARK])
    if kinds & {Kind.MARK, Kind.PAGE_REMOVAL, Kind.SITE_REMOVAL}:
        verdicts.removals.reload()
        verdicts.give_reasons()
    return kinds


def _note(db: sqlite3.Connection, correction: Correction) -> None:
    if query := _TOUCHED.get(correction.kind):
        note_changes(db, [url_id for (url_id,) in db.execute(query, {"subject": correction.subject})])
