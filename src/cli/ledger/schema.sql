-- Version 1. Times are Unix milliseconds, and an id is the XXH3-64 hash of a text.

-- Model ids, session ids and chat ids.
CREATE TABLE names (id INTEGER PRIMARY KEY, name TEXT NOT NULL);

CREATE TABLE sessions (id INTEGER PRIMARY KEY, project TEXT, project_rank INTEGER, started INTEGER, ended INTEGER);

-- How far each transcript has been read. The id is its path's.
CREATE TABLE files (
  id INTEGER PRIMARY KEY, stamp INTEGER, size INTEGER, offset INTEGER, fingerprint INTEGER,
  damaged INTEGER, torn INTEGER, oversized INTEGER, session INTEGER, host_total INTEGER
);

-- Most messages have one call, so the first takes its message's id, and one insert both looks it
-- up and stores it. A later one takes its key as id and names the message that it shares.
CREATE TABLE calls (
  id INTEGER PRIMARY KEY, shares INTEGER, counted INTEGER, key INTEGER,
  started INTEGER, reported INTEGER, session INTEGER, claim INTEGER,
  sidechain INTEGER, finished INTEGER, draft INTEGER, model INTEGER,
  input INTEGER, output INTEGER, cache_write INTEGER, cache_write_1h INTEGER, cache_read INTEGER,
  searches INTEGER, fast INTEGER, us_only INTEGER, extras TEXT
);
CREATE INDEX calls_by_prompt ON calls (shares, input, cache_write, cache_read, sidechain) WHERE shares NOT NULL;
CREATE INDEX calls_by_state ON calls (shares, finished) WHERE shares NOT NULL;
CREATE VIEW calls_by_message AS
  SELECT *, id AS message FROM calls WHERE shares IS NULL
  UNION ALL SELECT *, shares FROM calls WHERE shares NOT NULL;

-- The counted calls, summed by quarter of an hour and by all that sets their price.
CREATE TABLE totals (
  session INTEGER, quarter INTEGER, model INTEGER, above INTEGER, fast INTEGER, us_only INTEGER,
  input INTEGER, output INTEGER, cache_write_5m INTEGER, cache_write_1h INTEGER, cache_read INTEGER,
  searches INTEGER, calls INTEGER, requests INTEGER,
  PRIMARY KEY (session, quarter, model, above, fast, us_only)
) WITHOUT ROWID;
CREATE INDEX totals_by_time ON totals (quarter);

-- The prompt sizes that `totals.above` tells apart.
CREATE TABLE thresholds (tokens INTEGER PRIMARY KEY);
INSERT INTO thresholds VALUES (100000), (200000);

-- Cursor accounts. The id is the user id's. Every call before `through` has been asked for, and
-- `fetched` is when a fetch last reached the present. The greatest `seen` was fetched last.
-- `listed` is the newest call of the older service: any later ones came from Billing V2.
CREATE TABLE accounts (id INTEGER PRIMARY KEY, seen INTEGER, through INTEGER, fetched INTEGER, listed INTEGER);

-- Cursor's calls, which have no id: `key` hashes the call and its number among those just like it.
-- `cost` is in nano-dollars, and null where Cursor does not give it.
CREATE TABLE events (
  account INTEGER, time INTEGER, key INTEGER, model INTEGER, chat INTEGER,
  input INTEGER, output INTEGER, cache_write INTEGER, cache_read INTEGER,
  cost INTEGER, on_demand INTEGER, max_mode INTEGER,
  PRIMARY KEY (account, time, key)
) WITHOUT ROWID;

-- Where each Cursor chat took place, as the hook saw it.
CREATE TABLE workspaces (chat TEXT PRIMARY KEY, path TEXT NOT NULL) WITHOUT ROWID;
