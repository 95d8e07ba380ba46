-- Set while a mail waits for a reply that holds this code. The reply then runs the mail again, as verified.
ALTER TABLE requests ADD COLUMN confirmation_code TEXT;

-- Its reply was help or a greeting, which have a daily cap apart from errors.
ALTER TABLE requests ADD COLUMN is_small_talk INTEGER NOT NULL DEFAULT 0;

-- Each `forget` or `accept` that was waiting becomes the mail that would have asked for it.
INSERT INTO requests (channel, sender, recipient, folder, is_heavy, state, reply, received_at, not_before, answered_at,
    finished_at, confirmation_code)
SELECT 'mail', substr(owner, 6), substr(owner, 6), replace(code, ' ', '-'), FALSE, 'done', 'none', stored_at, stored_at,
    stored_at, stored_at, substr(code, 1, 16)
FROM unconfirmed;

INSERT INTO files
SELECT replace(code, ' ', '-'), 'request.eml', CAST('To: linktally' || char(10, 10) || iif(
    accept IS NULL,
    'forget: ' || site,
    'Domain: ' || site || replace(rtrim(char(10) || 'none' || char(10) || accept, char(10)), char(10), char(10) || 'accept: ')
) AS BLOB)
FROM unconfirmed;

INSERT INTO files SELECT replace(code, ' ', '-'), 'letter.json', CAST('{}' AS BLOB) FROM unconfirmed;

DROP TABLE unconfirmed;

-- The routes of the settings, as of the last start.
CREATE TABLE routes (
    owner TEXT PRIMARY KEY,
    site TEXT,
    expect_days INTEGER,
    first_seen_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- A route's last few good crawls, at most one a day.
CREATE TABLE route_crawls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner TEXT NOT NULL REFERENCES routes ON DELETE CASCADE,
    received_at INTEGER NOT NULL,
    -- The crawl's own date, where it has one, and a hash of its content.
    observed_at INTEGER,
    fingerprint TEXT
) STRICT;

CREATE UNIQUE INDEX route_crawls_by_day ON route_crawls (owner, received_at / 86400000);
