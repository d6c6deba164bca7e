"""The tables of `crawl.db` and its format version."""

FORMAT_VERSION = 6
APPLICATION_ID = 0x54504352  # "TPCR"

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};

-- Settings, counters, the archive's length and what has been learnt, each as JSON. See `store.state`.
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO state VALUES ('identity', json_quote(hex(randomblob(8))));

CREATE TABLE models (name TEXT PRIMARY KEY, data BLOB);

CREATE TABLE hosts (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    pages INTEGER NOT NULL DEFAULT 0,
    listings INTEGER NOT NULL DEFAULT 0,
    crawl_delay REAL NOT NULL DEFAULT 0,
    not_before REAL NOT NULL DEFAULT 0,
    problem TEXT
);
CREATE TABLE sections (name TEXT PRIMARY KEY, fetched INTEGER NOT NULL, kept INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE robots (origin TEXT PRIMARY KEY, text TEXT NOT NULL, fetched_at REAL NOT NULL);
-- What tdmrep.json says, as JSON. See `net.reservations`.
CREATE TABLE reservations (origin TEXT PRIMARY KEY, rules TEXT NOT NULL, fetched_at REAL NOT NULL);
CREATE TABLE cookies (
    site TEXT NOT NULL,
    identity TEXT NOT NULL,
    url TEXT NOT NULL,
    header TEXT NOT NULL,
    received_at REAL NOT NULL,
    PRIMARY KEY (site, identity)
);

-- Every URL ever seen. The columns are described on `store.urls.UrlRecord` and `focus.link_features.LinkFeatures`.
CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL UNIQUE,
    url TEXT NOT NULL,
    is_listing INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    parent INTEGER,
    role INTEGER NOT NULL,
    standing INTEGER NOT NULL,
    reason TEXT NOT NULL,
    detail TEXT,
    target INTEGER,
    host INTEGER,
    score REAL NOT NULL,
    is_paid INTEGER NOT NULL,
    hops INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    turn INTEGER,
    drought INTEGER NOT NULL,
    anchor TEXT NOT NULL,
    label TEXT,
    parents INTEGER NOT NULL,
    on_topic_parents INTEGER NOT NULL,
    relevance_sum REAL NOT NULL,
    best_parent REAL NOT NULL,
    best_parents_subject INTEGER NOT NULL,
    context_sum REAL NOT NULL,
    best_context REAL NOT NULL,
    language_hint REAL NOT NULL,
    subject INTEGER NOT NULL,
    hub REAL NOT NULL,
    section REAL NOT NULL,
    genre REAL NOT NULL,
    echo REAL NOT NULL,
    word_match REAL NOT NULL,
    margin REAL,
    tier INTEGER NOT NULL DEFAULT 30,
    siblings REAL NOT NULL DEFAULT 0,
    beside REAL NOT NULL DEFAULT 0,
    vouched REAL NOT NULL DEFAULT 0,
    closeness REAL NOT NULL DEFAULT 0
);
CREATE INDEX frontier ON urls (host, is_listing, subject, tier DESC, score DESC) WHERE reason = 'waiting';
CREATE INDEX turns ON urls (turn) WHERE turn IS NOT NULL;
CREATE INDEX claimed ON urls (id) WHERE reason = 'fetching';
CREATE INDEX given ON urls (role) WHERE role > 0;
CREATE INDEX aliases ON urls (target) WHERE target IS NOT NULL;

-- The number of URLs with each reason, so that no report has to scan them all.
CREATE TABLE tally (reason TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;

-- The URLs that are left out on a guess. See `store.guesses`.
CREATE TABLE dropped (id INTEGER PRIMARY KEY, host TEXT NOT NULL, guess TEXT NOT NULL);
CREATE INDEX dropped_by_group ON dropped (host, guess);

-- The ids of the URLs that a URL links to, as little-endian 64-bit integers.
CREATE TABLE links (source INTEGER PRIMARY KEY, targets BLOB NOT NULL);

CREATE TABLE fetches (
    id INTEGER PRIMARY KEY,  -- The URL's.
    status INTEGER NOT NULL,
    fetched_at TEXT NOT NULL,
    archive_file INTEGER,
    archive_offset INTEGER,
    etag TEXT,
    last_modified TEXT,
    body_hash INTEGER,
    known_since REAL NOT NULL,  -- Since when its changes are known, in seconds since the epoch.
    checked_at REAL NOT NULL,
    changes INTEGER NOT NULL
);
-- By a URL's key: the latest date that a listing has stated for it, and when it changed, as far as that tells.
CREATE TABLE lastmods (key INTEGER PRIMARY KEY, stated REAL NOT NULL, changed_at REAL NOT NULL);
-- The URLs whose latest answers could be an outage. `sightings` counts the refreshes in a row that saw that kind.
CREATE TABLE suspects (
    id INTEGER PRIMARY KEY,  -- The URL's.
    kind TEXT NOT NULL,
    sightings INTEGER NOT NULL,
    refresh REAL NOT NULL,  -- When the refresh began that last saw it.
    fetched_at REAL,
    response BLOB  -- As WARC records, until that refresh has ended.
);
-- How often the browser has found more on a site's pages of one kind, and how often in a row it has not.
CREATE TABLE renderings (site TEXT, emptiness INTEGER, gains INTEGER, misses INTEGER, PRIMARY KEY (site, emptiness));
-- The pages that were read without the browser, though they show a sign of more. See `pages.script_signs`.
CREATE TABLE unrendered (id INTEGER PRIMARY KEY, sign INTEGER NOT NULL);
-- In a shard: its letters to others, as JSON, until those have committed them. See `frontier.exchange`.
CREATE TABLE outbox (number INTEGER PRIMARY KEY AUTOINCREMENT, shard INTEGER NOT NULL, letter TEXT NOT NULL);

-- One row for each distinct page, on topic or not. The long columns come last, so that the others are quick to read.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,  -- The URL's.
    host INTEGER NOT NULL,
    key INTEGER NOT NULL,  -- The URL's.
    relevance REAL NOT NULL,
    topic TEXT,
    node TEXT,
    grounds TEXT,
    media_type TEXT NOT NULL,
    title TEXT NOT NULL,
    author TEXT,
    date TEXT,
    language TEXT,
    unreadable TEXT,
    license TEXT,
    opt_outs TEXT NOT NULL,
    is_canonical INTEGER NOT NULL,  -- It names no other URL as its canonical one.
    content_hash TEXT NOT NULL,
    vector BLOB NOT NULL,  -- Its meaning, as little-endian 16-bit floats.
    annotations TEXT NOT NULL,  -- JSON: a name, a text and a source for each.
    pieces BLOB NOT NULL,  -- See `pages.template`. The text and the Markdown are stored with the template in them.
    text TEXT NOT NULL,
    markdown TEXT NOT NULL,
    structured_data TEXT NOT NULL DEFAULT '[]',
    outline BLOB NOT NULL DEFAULT x''  -- See `pages.outline`.
);
CREATE INDEX pages_of_host ON pages (host, key);
CREATE INDEX pages_by_relevance ON pages (relevance, host);

-- What a page's verdict is settled from. See `focus.evidence`.
CREATE TABLE evidence (id INTEGER PRIMARY KEY, alone REAL NOT NULL, worth_asking REAL, data BLOB NOT NULL);
-- A host's pages and waiting links when its verdicts were last settled, and how many pages have changed since.
CREATE TABLE settlements (
    host INTEGER PRIMARY KEY,
    pages INTEGER NOT NULL DEFAULT 0,
    waiting INTEGER NOT NULL DEFAULT 0,
    changes INTEGER NOT NULL DEFAULT 1
);

-- The fingerprint of each stored page. Earlier formats left some with no page, and gave a page those of its duplicates.
CREATE TABLE fingerprints (
    id INTEGER PRIMARY KEY,
    page INTEGER,
    content_hash TEXT NOT NULL,
    sketch BLOB NOT NULL,
    title TEXT NOT NULL,
    size INTEGER NOT NULL
);
CREATE INDEX fingerprints_of_page ON fingerprints (page);
CREATE TABLE buckets (bucket INTEGER, fingerprint INTEGER, PRIMARY KEY (bucket, fingerprint)) WITHOUT ROWID;

-- Each try at learning a wrapper for a template of list page, with the rules as in a wrapper's file if it succeeded.
CREATE TABLE wrappers (id INTEGER PRIMARY KEY, host TEXT NOT NULL, template TEXT NOT NULL, rules TEXT);
CREATE INDEX wrappers_of_host ON wrappers (host, template);
CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    identity INTEGER NOT NULL UNIQUE,
    wrapper INTEGER NOT NULL,
    link INTEGER,  -- The key of the URL that it leads to.
    text TEXT NOT NULL,
    fields TEXT NOT NULL  -- JSON.
);
CREATE INDEX records_by_link ON records (link) WHERE link IS NOT NULL;
-- The pages that a record is on, with their relevance when they were read.
CREATE TABLE sightings (record INTEGER, page INTEGER, relevance REAL, PRIMARY KEY (record, page)) WITHOUT ROWID;
CREATE INDEX sightings_on_page ON sightings (page);

-- Further texts of the links to a URL.
CREATE TABLE anchors (id INTEGER, text TEXT, PRIMARY KEY (id, text)) WITHOUT ROWID;
-- The URLs, and as negative ids the records, that the search index has to look at, each
-- under the number of its latest change.
CREATE TABLE changes (number INTEGER PRIMARY KEY AUTOINCREMENT, id INTEGER NOT NULL UNIQUE);
-- Each time that a kept page was added, changed or removed. A version is its content's hash and its title.
CREATE TABLE page_changes (number INTEGER PRIMARY KEY, id INTEGER NOT NULL, kind TEXT NOT NULL, version TEXT);
CREATE INDEX changes_of_page ON page_changes (id);
-- The user's corrections that hold. The columns are described on `store.corrections.Correction`.
CREATE TABLE corrections (kind TEXT, subject, name TEXT, value TEXT, PRIMARY KEY (kind, subject, name)) WITHOUT ROWID;

-- What URL rules are learnt from, in order. The columns are described on `store.observations.Observation`.
CREATE TABLE observations (
    turn INTEGER PRIMARY KEY,
    id INTEGER NOT NULL UNIQUE,  -- The URL's.
    site TEXT NOT NULL,
    cluster INTEGER NOT NULL,
    is_weak INTEGER NOT NULL,
    title INTEGER NOT NULL,
    figures INTEGER NOT NULL,
    canonical INTEGER NOT NULL
);
CREATE INDEX observations_of_site ON observations (site);
CREATE INDEX observations_in_cluster ON observations (cluster);
CREATE TABLE mirrors (site TEXT PRIMARY KEY, home TEXT NOT NULL);
-- Rules that the user gave, as in a file of rules.
CREATE TABLE given_rules (site TEXT PRIMARY KEY, families TEXT NOT NULL);
-- For each skipped URL, the rules that lead from its twin to it, in words.
-- The key comes first, or the integrity check of SQLite 3.40 reports NULLs that are not there.
CREATE TABLE skips (id INTEGER, rule TEXT, site TEXT NOT NULL, PRIMARY KEY (id, rule)) WITHOUT ROWID;
CREATE INDEX skips_by_rule ON skips (site, rule);

-- The messages of doubtful walls, by a hash with their site, with the URL and the text that first showed each.
CREATE TABLE notices (key INTEGER PRIMARY KEY, first INTEGER NOT NULL, content_hash TEXT, is_confirmed INTEGER);
-- Hashes of the phrases, figures and anchor texts that have been seen.
CREATE TABLE seen (hash INTEGER PRIMARY KEY);
-- For a URL pattern, how many of its latest pages in a row brought nothing new.
CREATE TABLE streaks (pattern TEXT PRIMARY KEY, length INTEGER NOT NULL) WITHOUT ROWID;
"""
