-- What both hosts' tables share. Times are Unix milliseconds, and an id is the XXH3-64 hash of a text.

-- The text behind each id: models, chats, subagents, branches, accounts and transcripts' paths.
CREATE TABLE names (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
