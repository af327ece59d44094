-- Claude Code's tables in format 2. The struct that stands for each row explains its columns.

CREATE TABLE sessions (
  id INTEGER PRIMARY KEY, folder TEXT, folder_rank INTEGER, project TEXT, started INTEGER, ended INTEGER
);

CREATE TABLE bookmarks (
  id INTEGER PRIMARY KEY, stamp INTEGER, size INTEGER, offset INTEGER, fingerprint INTEGER,
  damaged INTEGER, torn INTEGER, oversized INTEGER, session INTEGER, host_total INTEGER
);

CREATE TABLE marks (
  session INTEGER, kind INTEGER, time INTEGER, file INTEGER, offset INTEGER,
  PRIMARY KEY (session, kind, time)
) WITHOUT ROWID;

CREATE TABLE origins (
  id INTEGER PRIMARY KEY, session INTEGER, subagent INTEGER, branch INTEGER, accounts INTEGER
);
CREATE INDEX origins_by_session ON origins (session, subagent);

CREATE TABLE calls (
  id INTEGER PRIMARY KEY, started INTEGER, counted INTEGER,
  model INTEGER, input INTEGER, output INTEGER, cache_write INTEGER, cache_write_1h INTEGER,
  cache_read INTEGER, searches INTEGER, fast INTEGER, us_only INTEGER, parts TEXT, extras TEXT,
  slot INTEGER, shares INTEGER, key INTEGER, reported INTEGER, payer_rank INTEGER,
  sidechain INTEGER, finished INTEGER, draft INTEGER
);
CREATE UNIQUE INDEX calls_by_slot ON calls (slot);
CREATE INDEX calls_by_prompt ON calls (shares, input, cache_write, cache_read, sidechain) WHERE shares NOT NULL;
CREATE INDEX calls_by_state ON calls (shares, finished) WHERE shares NOT NULL;
CREATE VIEW calls_by_message AS
  SELECT *, slot AS message FROM calls WHERE shares IS NULL
  UNION ALL SELECT *, shares AS message FROM calls WHERE shares NOT NULL;

CREATE TABLE totals (
  origin INTEGER, quarter INTEGER, model INTEGER, above INTEGER, fast INTEGER, us_only INTEGER,
  input INTEGER, output INTEGER, cache_write INTEGER, cache_write_1h INTEGER, cache_read INTEGER,
  searches INTEGER, calls INTEGER, requests INTEGER,
  PRIMARY KEY (origin, quarter, model, above, fast, us_only)
) WITHOUT ROWID;
CREATE INDEX totals_by_time ON totals (quarter);

CREATE TABLE thresholds (model INTEGER, tokens INTEGER, PRIMARY KEY (model, tokens)) WITHOUT ROWID;
