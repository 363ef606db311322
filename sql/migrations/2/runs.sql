-- Remedies, incidents that expire, and votes that are counted for each conversation.

ALTER TABLE incidents ADD COLUMN expired_at TEXT; -- when it was given up, never having been closed
ALTER TABLE incidents ADD COLUMN is_name_only INTEGER NOT NULL DEFAULT 0; -- a test, with no reason
ALTER TABLE incidents ADD COLUMN is_vague INTEGER NOT NULL DEFAULT 0; -- the message states no cause
UPDATE incidents SET is_name_only = true WHERE message = test || ' failed';
CREATE INDEX incidents_invited ON incidents (substr(message, 1, 60)) WHERE invited_at NOTNULL;
CREATE INDEX incidents_open ON incidents (last_seen) WHERE closed_at ISNULL AND expired_at ISNULL;

-- How often the conversation has met the error since. NULL once it has dropped its context.
ALTER TABLE showings ADD COLUMN runs_after INTEGER;
UPDATE showings SET runs_after = coalesce(
    (SELECT run_count - trial_from FROM incidents WHERE id = incident_id), 0);
DROP INDEX showings_by_run;
CREATE INDEX showings_by_incident ON showings (incident_id);
CREATE INDEX showings_by_conversation ON showings (conversation, lesson_id);

-- Format 1 took a count, as in "Found 3 errors", into the fingerprint. reflect_errors does not.
INSERT INTO lesson_errors (lesson_id, fingerprint, pattern_id, message)
SELECT l.lesson_id, e.fingerprint, l.pattern_id, l.message
FROM lesson_errors l CROSS JOIN eval_signals s CROSS JOIN json_each(s.errors_json) old
CROSS JOIN reflect_errors(json_object('evaluator', s.evaluator, 'errors', json_array(json(old.value)))) e
WHERE l.message GLOB '*[0-9] [a-z]*' AND reflection_id = l.lesson_id AND json_valid(s.errors_json)
    AND old.value ->> 'fingerprint' = l.fingerprint
ON CONFLICT DO NOTHING;

-- One row for each error that a conversation met. Runs with no conversation count by the day.
CREATE TABLE mistakes (
    id              INTEGER PRIMARY KEY,
    conversation    TEXT NOT NULL,
    project         TEXT,
    fingerprint     TEXT NOT NULL,
    error           TEXT NOT NULL,
    met_at          TEXT NOT NULL,
    is_repeat       INTEGER NOT NULL, -- another conversation had met it
    is_answered     INTEGER NOT NULL, -- with a lesson or a remedy
    recovered_after INTEGER,          -- commands, up to the one that did the same job and passed
    UNIQUE (fingerprint, conversation)
);

-- Those whose next commands are still watched. `facts` is a struct mistake as JSON.
CREATE TABLE open_mistakes (
    conversation TEXT NOT NULL,
    checkout     TEXT,
    seen_at      TEXT NOT NULL,
    is_edited    INTEGER NOT NULL,
    facts        TEXT NOT NULL
);

CREATE TABLE remedy_log (
    id               TEXT NOT NULL UNIQUE, -- made of the error and the change
    project          TEXT,                 -- NULL in a store that serves one project
    fingerprint      TEXT NOT NULL,        -- see remedy_key in ext/remedies
    error            TEXT NOT NULL,
    error_fingerprint TEXT,                -- as incidents and lessons have it
    command          TEXT NOT NULL,
    fix              TEXT NOT NULL,
    paths            TEXT NOT NULL DEFAULT '[]', -- that the fix names, and that existed
    is_general       INTEGER NOT NULL DEFAULT 0, -- one sighting is enough for the briefing
    times_worked     INTEGER NOT NULL,
    times_failed     INTEGER NOT NULL,
    failures_running INTEGER NOT NULL DEFAULT 0,
    last_seen        TEXT NOT NULL
);
CREATE INDEX remedy_log_by_fingerprint ON remedy_log (fingerprint);
CREATE INDEX remedy_log_by_error ON remedy_log (error_fingerprint);
CREATE INDEX remedy_log_by_merit ON remedy_log (times_worked, last_seen);

-- So that a remedy is shown, and is credited, once in a conversation.
CREATE TABLE remedy_uses (
    conversation TEXT NOT NULL,
    remedy_id    TEXT NOT NULL,
    outcome      TEXT NOT NULL, -- shown, worked or failed
    PRIMARY KEY (conversation, remedy_id, outcome)
) WITHOUT ROWID;
