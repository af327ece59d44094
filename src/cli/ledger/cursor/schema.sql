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
