-- An incident is one error in one checkout, from the run that first shows it to the run that shows
-- it gone.

CREATE TABLE incidents (
    id          INTEGER PRIMARY KEY,
    project     TEXT,
    checkout    TEXT,
    fingerprint TEXT NOT NULL,
    pattern_id  TEXT,
    evaluator   TEXT NOT NULL,
    file        TEXT,
    line        INTEGER,
    code        TEXT,
    test        TEXT,
    message     TEXT NOT NULL,
    opened_at   TEXT NOT NULL,
    last_seen   TEXT NOT NULL,
    closed_at   TEXT,
    run_count   INTEGER NOT NULL DEFAULT 1, -- the runs that showed the error
    invited_at  TEXT, -- when the agent was asked for a lesson
    lesson_id   TEXT  -- the lesson written for this incident
);
CREATE INDEX incidents_by_fingerprint ON incidents (fingerprint);
CREATE INDEX incidents_unreflected ON incidents (checkout, coalesce(closed_at, last_seen))
WHERE lesson_id IS NULL;

-- An incident is fresh for a day after `active_at`. `signals` is ready for INSERT INTO lessons.
CREATE VIEW unreflected_incidents AS
SELECT id, checkout, fingerprint, pattern_id, file, test, message, opened_at, invited_at,
    coalesce(closed_at, last_seen) AS active_at,
    json_array(json_object('evaluator', evaluator, 'passed', json('false'), 'errors', json_array(
        json_object('file', file, 'line', line, 'code', code, 'test', test, 'message', message,
            'pattern_id', pattern_id, 'fingerprint', fingerprint)))) AS signals
FROM incidents
WHERE lesson_id IS NULL;
