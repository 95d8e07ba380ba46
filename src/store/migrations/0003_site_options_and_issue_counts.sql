-- What is remembered of a site's options. Hosts and sections are separated by spaces, and rules by line ends.
ALTER TABLE old_hosts RENAME TO site_options;
ALTER TABLE site_options ADD COLUMN sections TEXT NOT NULL DEFAULT '';
ALTER TABLE site_options ADD COLUMN accept TEXT NOT NULL DEFAULT '';

-- While this is 0, `open_errors` counts references. The service recounts it from the snapshot as it starts.
ALTER TABLE history ADD COLUMN counts_issues INTEGER NOT NULL DEFAULT 0;

-- Set where it is no `forget` that waits for a reply, but these rules, separated by line ends.
ALTER TABLE unconfirmed_forgets RENAME TO unconfirmed;
ALTER TABLE unconfirmed ADD COLUMN accept TEXT;

-- An entry's causes, issues and alerts, as deflated JSON. And the payload of its report, which may be gone.
ALTER TABLE history ADD COLUMN digest BLOB;
ALTER TABLE history ADD COLUMN report TEXT;
