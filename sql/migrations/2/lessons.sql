-- Edits and cues are facts with their own times, so that stores can merge them in any order.

ALTER TABLE reflections ADD COLUMN author TEXT;

-- `reflections` holds each field's greatest (edited_at, value). The text from before the first
-- edit is kept with an edited_at of ''.
CREATE TABLE lesson_edits (
    lesson_id TEXT NOT NULL,
    field     TEXT NOT NULL,
    edited_at TEXT NOT NULL,
    value     TEXT NOT NULL,
    PRIMARY KEY (lesson_id, field, edited_at, value)
) WITHOUT ROWID;

-- A removed cue keeps its row. Besides files, guard and always, there are two kinds:
--   error  the fingerprint of an error that was linked or unlinked; the error itself is a signal
--   path   a path that the lesson names, and that existed when it was written
CREATE TABLE lesson_cues (
    lesson_id  TEXT NOT NULL,
    kind       TEXT NOT NULL,
    value      TEXT NOT NULL,
    changed_at TEXT NOT NULL,
    is_set     INTEGER NOT NULL,
    PRIMARY KEY (lesson_id, kind, value)
) WITHOUT ROWID;
CREATE INDEX lesson_cues_by_kind ON lesson_cues (kind) WHERE is_set;
