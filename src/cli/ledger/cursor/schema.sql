-- Cursor's part of the ledger. Times are Unix milliseconds, and models and chats are in `names`.

-- An account is a user within one team, or within none. No id is kept but as a hash.
-- Format 1 knew no teams. Its history is under an account whose `id` equals its `user`.
CREATE TABLE cursor_accounts (
  id INTEGER PRIMARY KEY,
  user INTEGER NOT NULL,
  -- The user and the team that were chosen on this machine when it was last fetched.
  sign_in INTEGER,
  -- The greatest was fetched last.
  fetch_order INTEGER NOT NULL,
  -- Cursor's number for the user within the team.
  member_id INTEGER,
  -- When a fetch last reached the present, and when one last looked for late calls too.
  fetched INTEGER,
  checked INTEGER,
  -- Where the next fetch starts, in the list of calls and in Billing V2. Null is the beginning.
  list_from INTEGER,
  billing_from INTEGER,
  -- The time of the newest call that each of the two has given.
  newest_listed INTEGER,
  newest_billed INTEGER,
  -- A failure after which Cursor is left alone for a while, as JSON, and when it happened.
  failure TEXT,
  failed INTEGER
);

-- Cursor gives its calls no id. `number` tells those of one millisecond apart.
CREATE TABLE cursor_calls (
  account INTEGER,
  time INTEGER,
  number INTEGER,
  model INTEGER NOT NULL,
  chat INTEGER,
  input INTEGER NOT NULL,
  output INTEGER NOT NULL,
  cache_write INTEGER NOT NULL,
  cache_read INTEGER NOT NULL,
  -- Nano-dollars. Null where Cursor does not give the cost.
  cost INTEGER,
  on_demand INTEGER NOT NULL,
  max_mode INTEGER NOT NULL,
  -- A call that was not charged is in no report. It is kept because Cursor counts it.
  charged INTEGER NOT NULL,
  from_billing_v2 INTEGER NOT NULL,
  PRIMARY KEY (account, time, number)
) WITHOUT ROWID;
CREATE INDEX cursor_calls_by_chat ON cursor_calls (chat, time);

-- Where each chat took place, as the hook or the editor's database said. Never its title.
CREATE TABLE cursor_chats (
  id INTEGER PRIMARY KEY,
  -- For a subagent, the chat that the user started.
  parent INTEGER,
  folder TEXT,
  project TEXT,
  -- Whether the editor's database has had the chat.
  looked_up INTEGER NOT NULL DEFAULT 0,
  newest_call INTEGER
);
CREATE INDEX cursor_chats_by_parent ON cursor_chats (parent) WHERE parent NOT NULL;
CREATE INDEX cursor_chats_to_look_up ON cursor_chats (newest_call) WHERE looked_up = 0;
