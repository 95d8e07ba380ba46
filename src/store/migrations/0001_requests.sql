-- Times are milliseconds since 1970.

CREATE TABLE requests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    sender TEXT NOT NULL,
    recipient TEXT NOT NULL,
    -- Set where a later message may continue this one.
    conversation TEXT,
    -- Its folder under payloads/, until that is deleted.
    folder TEXT UNIQUE,
    is_heavy INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'working', 'sending', 'done', 'failed')),
    -- Tries at the work itself, and separately at the network.
    attempts INTEGER NOT NULL DEFAULT 0,
    setbacks INTEGER NOT NULL DEFAULT 0,
    reply TEXT CHECK (reply IN ('counts', 'question', 'notice', 'apology', 'none')),
    last_error TEXT,
    received_at INTEGER NOT NULL,
    not_before INTEGER NOT NULL,
    answered_at INTEGER,
    finished_at INTEGER
) STRICT;

CREATE INDEX requests_by_state ON requests (state, channel);
CREATE INDEX requests_by_sender ON requests (sender, not_before);
CREATE INDEX requests_by_recipient ON requests (recipient, finished_at);
CREATE INDEX requests_by_conversation ON requests (conversation, id);

CREATE TABLE parts (
    request INTEGER NOT NULL REFERENCES requests ON DELETE CASCADE,
    number INTEGER NOT NULL,
    file TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'unsent' CHECK (state IN ('unsent', 'sent', 'refused')),
    PRIMARY KEY (request, number)
) STRICT, WITHOUT ROWID;

-- What was accepted, so that a second delivery is harmless.
CREATE TABLE seen (key TEXT PRIMARY KEY, expires_at INTEGER) STRICT, WITHOUT ROWID;

CREATE INDEX seen_by_expiry ON seen (expires_at) WHERE expires_at IS NOT NULL;

-- An adapter's place in what it reads.
CREATE TABLE bookmarks (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;
