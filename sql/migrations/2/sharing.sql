-- Shared facts that have no row elsewhere, kept as the lines that they came in and exported again:
-- erasures, facts about a lesson that has not arrived, and facts of a later format (kind '').
CREATE TABLE loose_facts (
    lesson_id TEXT NOT NULL,
    kind      TEXT NOT NULL,
    line      TEXT NOT NULL,
    project   TEXT,
    at_home   INTEGER NOT NULL
);
CREATE INDEX loose_facts_by_lesson ON loose_facts (lesson_id);

-- Lessons whose superseded_by nobody wrote: a teammate's successor to the same lesson won.
CREATE TABLE outranked (id TEXT NOT NULL PRIMARY KEY) WITHOUT ROWID;

CREATE INDEX supersessions_by_successor ON supersessions (successor_id);

-- Each lesson or remedy that changed, with the number of its last change.
CREATE TABLE outbox (id TEXT NOT NULL PRIMARY KEY, change INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX outbox_by_change ON outbox (change);

-- The files and servers that this store syncs with. A server's address is never kept.
CREATE TABLE peers (
    name     TEXT NOT NULL PRIMARY KEY,
    sent     INTEGER, -- the last change that it has; NULL when it may lack anything
    position TEXT,    -- what has been read: a file's size and times, or a place in a server's log
    fault    TEXT,    -- what was wrong with it
    is_told  INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
