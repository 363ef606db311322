-- Where an import works. The tables are empty between imports.

-- Checked lines in an export's spelling. `origin` is 'line', 'rule' or 'store'.
CREATE TEMP TABLE IF NOT EXISTS reflect_incoming (kind TEXT, id TEXT, line TEXT, origin TEXT);
CREATE INDEX IF NOT EXISTS temp.reflect_incoming_by_kind ON reflect_incoming (kind, id);

-- Sets of ids: what the merge has done, and has yet to do.
CREATE TEMP TABLE IF NOT EXISTS reflect_marks (mark TEXT, id TEXT, PRIMARY KEY (mark, id))
WITHOUT ROWID;

CREATE TEMP TABLE IF NOT EXISTS reflect_counts (name TEXT, count INTEGER);
DELETE FROM reflect_counts;

CREATE TEMP VIEW IF NOT EXISTS reflect_versions AS
SELECT rowid AS staged, id, origin, line ->> 'created_at' AS created_at, line ->> 'lesson' AS lesson,
    line ->> 'task' AS task, line ->> 'critique' AS critique, line ->> 'outcome' AS outcome,
    line -> 'tags' AS tags, line ->> 'pattern_id' AS pattern_id
FROM reflect_incoming WHERE kind = 'lesson';
