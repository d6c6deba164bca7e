"""Brings a `crawl.db` of an earlier format up to date. A step never changes once it has been released."""

import sqlite3

_KEPT = "SELECT id, content_hash || title AS version FROM pages CROSS JOIN urls USING (id) WHERE reason = 'kept'"

# Format 1 folded a link's tier into its score: 3e6 for examples, 2e6 for start pages, 1e4 more for a link that a
# refresh had found, and 1000 less for a file. It knew the kept pages at the start of the latest refresh, as `baseline`.
_TO_2 = f"""
ALTER TABLE urls ADD COLUMN tier INTEGER NOT NULL DEFAULT 30;
DROP INDEX frontier;
UPDATE urls SET
    tier = CASE
        WHEN score > 2.5e6 THEN 120 WHEN score > 1.5e6 THEN 110 WHEN score > 9500 THEN 60 WHEN score > 8000 THEN 50
        ELSE 20 END,
    score = CASE
        WHEN score > 1.5e6 THEN 0 WHEN score > 9500 THEN score - 1e4 WHEN score > 8000 THEN score - 9000
        ELSE score + 1000 END
WHERE score > 8000 OR score < -500;
CREATE INDEX frontier ON urls (host, is_listing, subject, tier DESC, score DESC) WHERE reason = 'waiting';

CREATE TABLE page_changes (number INTEGER PRIMARY KEY, id INTEGER NOT NULL, kind TEXT NOT NULL, version TEXT);
CREATE INDEX changes_of_page ON page_changes (id);
INSERT INTO page_changes SELECT NULL, id, 'added', version FROM baseline ORDER BY id;
UPDATE state SET value = json_set(json_remove(value, '$.first_new_id'), '$.cursor', (SELECT count(*) FROM baseline))
WHERE name = 'refresh';
INSERT INTO page_changes
SELECT NULL, id, iif(baseline.version IS NULL, 'added', 'changed'), now.version
FROM ({_KEPT}) AS now LEFT JOIN baseline USING (id) WHERE baseline.version IS NOT now.version
UNION ALL SELECT NULL, id, 'removed', NULL FROM baseline CROSS JOIN urls USING (id) WHERE reason != 'kept' ORDER BY 2;
INSERT INTO state SELECT 'logged_up_to', coalesce(max(number), 0) FROM changes;
DROP TABLE baseline;

CREATE TABLE suspects (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    sightings INTEGER NOT NULL,
    refresh REAL NOT NULL,
    fetched_at REAL,
    response BLOB
);
"""
# The pages keep their verdicts, and get their evidence when they are next judged. Marks are in `corrections` too.
_TO_3 = """
ALTER TABLE urls ADD COLUMN siblings REAL NOT NULL DEFAULT 0;
ALTER TABLE urls ADD COLUMN beside REAL NOT NULL DEFAULT 0;
ALTER TABLE urls ADD COLUMN vouched REAL NOT NULL DEFAULT 0;
ALTER TABLE urls ADD COLUMN closeness REAL NOT NULL DEFAULT 0;
CREATE TABLE evidence (id INTEGER PRIMARY KEY, alone REAL NOT NULL, worth_asking REAL, data BLOB NOT NULL);
CREATE TABLE settlements (
    host INTEGER PRIMARY KEY,
    pages INTEGER NOT NULL DEFAULT 0,
    waiting INTEGER NOT NULL DEFAULT 0,
    changes INTEGER NOT NULL DEFAULT 1
);
DELETE FROM state WHERE name IN ('marks', 'link_weights');
"""
# Pages get these when they are next read.
_TO_4 = """
ALTER TABLE pages ADD COLUMN structured_data TEXT NOT NULL DEFAULT '[]';
ALTER TABLE pages ADD COLUMN outline BLOB NOT NULL DEFAULT x'';
"""
_TO_5 = """
CREATE TABLE notices (key INTEGER PRIMARY KEY, first INTEGER NOT NULL, content_hash TEXT, is_confirmed INTEGER);
CREATE TABLE dropped (id INTEGER PRIMARY KEY, host TEXT NOT NULL, guess TEXT NOT NULL);
CREATE INDEX dropped_by_group ON dropped (host, guess);
INSERT INTO dropped
SELECT id, substr(rest, 1, instr(rest, '/') - 1), iif(reason IN ('error', 'gone'), 'not_found', reason)
FROM (SELECT *, substr(url, instr(url, '//') + 2) AS rest FROM urls)
WHERE NOT is_listing AND (
    reason IN ('skipped', 'trap') OR (reason = 'duplicate' AND detail IS NOT 'the same text')
    OR (reason IN ('error', 'gone') AND detail LIKE '%it says that the page was not found')
);
"""
_TO_6 = """
CREATE TABLE reservations (origin TEXT PRIMARY KEY, rules TEXT NOT NULL, fetched_at REAL NOT NULL);
CREATE TABLE lastmods (key INTEGER PRIMARY KEY, stated REAL NOT NULL, changed_at REAL NOT NULL);
CREATE TABLE unrendered (id INTEGER PRIMARY KEY, sign INTEGER NOT NULL);
CREATE TABLE outbox (number INTEGER PRIMARY KEY AUTOINCREMENT, shard INTEGER NOT NULL, letter TEXT NOT NULL);
"""
_STEPS = {2: _TO_2, 3: _TO_3, 4: _TO_4, 5: _TO_5, 6: _TO_6}


def migrate(db: sqlite3.Connection) -> None:
    """Each step is one transaction with its new version, so a kill leaves the database whole, in one format."""
    for version, script in _STEPS.items():
        if db.execute("PRAGMA user_version").fetchone()[0] < version:
            db.executescript(f"BEGIN IMMEDIATE; {script} PRAGMA user_version = {version}; COMMIT;")
