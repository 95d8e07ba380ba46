-- A payload's small files, so that many requests can share one commit. Larger ones are in its folder.
CREATE TABLE files (
    folder TEXT NOT NULL,
    name TEXT NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (folder, name)
) STRICT;

CREATE INDEX requests_waiting ON requests (channel, sender, is_heavy, id) WHERE state = 'waiting';
CREATE INDEX requests_sending ON requests (channel, recipient) WHERE state = 'sending';
CREATE INDEX requests_kept ON requests (state, channel, finished_at) WHERE folder IS NOT NULL;
CREATE INDEX requests_spent ON requests (finished_at) WHERE folder IS NULL;
CREATE INDEX requests_without_counts ON requests (recipient, answered_at) WHERE reply IN ('question', 'notice');

-- One row for each remembered report.
CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner TEXT NOT NULL,
    site TEXT NOT NULL,
    -- JSON: the page, scope, assets, format and whether it is filtered.
    series TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    -- As the reply gives it, where the input had a date.
    observed_at TEXT,
    -- What entries are ordered by: that date, or else the time of the request.
    ordered_at INTEGER NOT NULL,
    stored_at INTEGER NOT NULL,
    internal_links INTEGER NOT NULL,
    external_links INTEGER NOT NULL,
    open_errors INTEGER NOT NULL,
    -- The issues, as deflated postcard.
    snapshot BLOB NOT NULL
) STRICT;

CREATE INDEX history_by_owner ON history (owner, site);
CREATE INDEX history_by_age ON history (stored_at);

CREATE TABLE old_hosts (
    owner TEXT NOT NULL,
    site TEXT NOT NULL,
    -- Separated by spaces.
    hosts TEXT NOT NULL,
    stored_at INTEGER NOT NULL,
    PRIMARY KEY (owner, site)
) STRICT, WITHOUT ROWID;

-- A `forget` from an unverified sender, until a reply brings its code back.
CREATE TABLE unconfirmed_forgets (
    code TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    site TEXT NOT NULL,
    stored_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- A request of the web, or a report that a bot links to, for as long as its payload is kept.
CREATE TABLE tasks (
    folder TEXT PRIMARY KEY,
    -- The part of its signed link that cannot be guessed.
    secret TEXT NOT NULL,
    owner TEXT NOT NULL,
    -- The month that it counts towards, unless it failed.
    month TEXT,
    -- Its Idempotency-Key, and the digest of its body.
    repeat_key TEXT,
    digest TEXT
) STRICT, WITHOUT ROWID;

CREATE UNIQUE INDEX tasks_by_repeat_key ON tasks (owner, repeat_key) WHERE repeat_key IS NOT NULL;

CREATE TABLE tasks_by_month (
    owner TEXT NOT NULL,
    month TEXT NOT NULL,
    tasks INTEGER NOT NULL,
    PRIMARY KEY (owner, month)
) STRICT, WITHOUT ROWID;
