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
    lesson_id   TEXT, -- the lesson written for this incident
    stage       INTEGER,
    first_run   INTEGER,
    last_run    INTEGER, -- the last to show the error, or the one that closed it
    trial_of    TEXT,    -- the lesson that this incident votes on
    trial_from  INTEGER  -- run_count when that was shown; NULL once it is contradicted
);
CREATE INDEX incidents_by_fingerprint ON incidents (fingerprint);
CREATE INDEX incidents_by_run ON incidents (last_run);
CREATE INDEX incidents_unreflected ON incidents (checkout, coalesce(closed_at, last_seen))
WHERE lesson_id IS NULL;

-- Each way in which an open incident's error was seen. Repeating any of them may close it. `file`
-- and `test` are NULL when the error was in several.
CREATE TABLE sightings (
    checkout    TEXT NOT NULL,
    incident_id INTEGER NOT NULL,
    tool        TEXT NOT NULL,
    selection   TEXT NOT NULL,
    directory   TEXT NOT NULL,
    file        TEXT,
    test        TEXT,
    PRIMARY KEY (checkout, incident_id, tool, selection, directory)
) WITHOUT ROWID;

-- The lessons put before an agent or a person, best first within a run.
CREATE TABLE showings (
    id           INTEGER PRIMARY KEY,
    incident_id  INTEGER NOT NULL,
    lesson_id    TEXT NOT NULL,
    conversation TEXT,
    shown_at     TEXT NOT NULL,
    run_id       INTEGER,
    matched_by   TEXT
);
CREATE INDEX showings_by_run ON showings (run_id);

-- What the hook said on a prompt or at a start, so that a conversation hears it once.
CREATE TABLE reminders (
    key      INTEGER PRIMARY KEY, -- a hash of the conversation and the subject
    shown_at TEXT NOT NULL
);

CREATE TABLE run_log (
    id           INTEGER PRIMARY KEY,
    created_at   TEXT NOT NULL,
    key          TEXT, -- the agent's id for the call, so that it counts once
    conversation TEXT,
    project      TEXT,
    checkout     TEXT,
    command      TEXT,
    tool         TEXT,
    directory    TEXT, -- from the checkout
    evaluator    TEXT,
    summary      TEXT,
    exit_code    INTEGER,
    passed       INTEGER,
    interrupted  INTEGER
);
CREATE INDEX run_log_by_key ON run_log (key) WHERE key NOTNULL;
