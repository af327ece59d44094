-- Moves Cursor's accounts and calls from format 1's tables into the present ones.

INSERT INTO cursor_accounts (id, user, fetch_order, fetched, newest_listed, newest_billed)
SELECT id, id, seen, fetched, listed,
  (SELECT max(time) FROM events WHERE account = accounts.id AND time > coalesce(listed, 0))
FROM accounts;

INSERT INTO cursor_calls (
  account, time, number, model, chat, input, output, cache_write, cache_read,
  cost, on_demand, max_mode, charged, from_billing_v2
)
SELECT
  account, time, row_number() OVER (PARTITION BY account, time ORDER BY key) - 1,
  model, chat, input, output, cache_write, cache_read,
  -- Format 1 took Cursor's 0 for the cost of a call that used tokens.
  iif(cost = 0 AND max(input, output, cache_write, cache_read) > 0, NULL, cost),
  on_demand, max_mode, 1, time > coalesce(listed, 0)
FROM events LEFT JOIN accounts ON accounts.id = account;

INSERT INTO cursor_chats (id, newest_call)
SELECT chat, max(time) FROM events WHERE chat NOT NULL GROUP BY chat;

DROP TABLE accounts;
DROP TABLE events;
