-- History now holds facts. SQL cannot convert the older entries and options, so they wait in these two tables, and
-- the service empties them as it starts: see `history/conversion.rs`.
ALTER TABLE history RENAME TO older_entries;
ALTER TABLE site_options RENAME TO older_options;
DROP INDEX history_by_owner;
DROP INDEX history_by_age;

-- One row for each remembered report.
CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Its sender, and the team that the sender was in. Either is empty once it has deleted the entry for itself.
    owner TEXT NOT NULL,
    team TEXT NOT NULL,
    site TEXT NOT NULL,
    -- JSON: the page, scope, assets and format, what the file holds, and whether it is filtered.
    series TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    -- As the reply gives it, where the input had a date.
    observed_at TEXT,
    -- What entries are ordered by: that date, or else the time of the request.
    ordered_at INTEGER NOT NULL,
    stored_at INTEGER NOT NULL,
    internal_links INTEGER NOT NULL,
    external_links INTEGER NOT NULL,
    facts_hash TEXT NOT NULL,
    facts_bytes INTEGER NOT NULL,
    files_bytes INTEGER NOT NULL,
    -- The payload of its report, which may be gone.
    report TEXT
) STRICT;

CREATE INDEX history_by_owner ON history (owner, site);
CREATE INDEX history_by_team ON history (team, site);
CREATE INDEX history_by_age ON history (stored_at);

-- What an entry's file showed, before any rule: see `engine/audit/facts`.
CREATE TABLE facts (
    entry INTEGER PRIMARY KEY REFERENCES history ON DELETE CASCADE,
    clicks INTEGER REFERENCES clicks,
    bytes BLOB NOT NULL
) STRICT;

CREATE INDEX facts_by_clicks ON facts (clicks);

-- The clicks of a Search Console table, stored once for all the entries that it ranks, and deleted with the last.
CREATE TABLE clicks (id INTEGER PRIMARY KEY, hash TEXT NOT NULL, bytes BLOB NOT NULL) STRICT;

CREATE TRIGGER delete_unused_clicks AFTER DELETE ON facts
WHEN NOT EXISTS (SELECT 1 FROM facts WHERE clicks = old.clicks)
BEGIN
    DELETE FROM clicks WHERE id = old.clicks;
END;

-- The files of a site's latest crawl, packed and cut into pieces: see `engine/history/kept.rs`.
CREATE TABLE kept_files (
    entry INTEGER NOT NULL REFERENCES history ON DELETE CASCADE,
    piece INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (entry, piece)
) STRICT;

-- A cache of what was worked out from an entry and the rules, as JSON. Emptying it loses nothing.
CREATE TABLE figures (
    entry INTEGER NOT NULL REFERENCES history ON DELETE CASCADE,
    key TEXT NOT NULL,
    figures TEXT NOT NULL,
    UNIQUE (entry, key)
) STRICT;

-- A site for which an owner has settings.
CREATE TABLE sites (
    id INTEGER PRIMARY KEY,
    owner TEXT NOT NULL,
    site TEXT NOT NULL,
    -- The settings expire once they have not been applied for as long as entries are kept.
    used_at INTEGER NOT NULL,
    -- The size of its settings, which counts towards the owner's cap.
    bytes INTEGER NOT NULL DEFAULT 0,
    UNIQUE (owner, site)
) STRICT;

-- One row for each rule, old host and section, in the order in which they were added.
CREATE TABLE settings (
    id INTEGER PRIMARY KEY,
    site INTEGER NOT NULL REFERENCES sites ON DELETE CASCADE,
    -- The key of the option, such as `accept`, `old` or `sections`.
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    UNIQUE (site, name, value)
) STRICT;

-- The payloads that hold a report on a site, so that forgetting the site deletes them too.
CREATE TABLE results (
    folder TEXT NOT NULL,
    site TEXT NOT NULL,
    owner TEXT NOT NULL,
    PRIMARY KEY (folder, site, owner)
) STRICT, WITHOUT ROWID;

INSERT OR IGNORE INTO results
SELECT report, site, owner FROM older_entries WHERE report IN (SELECT folder FROM requests);

-- Set once a site of the request is forgotten. Its payload goes as soon as its reply is sent.
ALTER TABLE requests ADD COLUMN is_forgotten INTEGER NOT NULL DEFAULT FALSE;

CREATE INDEX requests_forgotten ON requests (state) WHERE is_forgotten AND folder IS NOT NULL;
