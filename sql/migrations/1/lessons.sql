-- The tables of format 1. It is released, so this folder never changes.
--
-- reflections, eval_signals, error_patterns, reflections_fts and its three triggers keep the names
-- and columns that the Rust 0.1 server expects, since one may still open the file. Nothing here
-- needs the extension or foreign keys, so any shell can read, search, back up and delete.
-- Times are UTC, as 2026-03-14T09:26:53.589Z; rows from 0.1 keep their longer spelling.

-- `.dump` drops user_version, so the version has a table.
CREATE TABLE reflect_schema (version INTEGER NOT NULL);

CREATE TABLE reflections (
    -- Declared, so that VACUUM and `.dump` keep the search index pointing at the right rows.
    seq                 INTEGER PRIMARY KEY AUTOINCREMENT,
    id                  TEXT NOT NULL UNIQUE,
    superseded_by       TEXT,
    project             TEXT, -- its root folder; NULL belongs to every project
    at_home             INTEGER NOT NULL DEFAULT 0, -- written to a store inside that project
    confidence          REAL NOT NULL DEFAULT 0.5,
    validation_count    INTEGER NOT NULL DEFAULT 0,
    contradiction_count INTEGER NOT NULL DEFAULT 0,
    merge_count         INTEGER NOT NULL DEFAULT 0,
    outcome             TEXT NOT NULL CHECK (outcome IN ('success', 'failure', 'partial')),
    pattern_id          TEXT,
    created_at          TEXT NOT NULL,
    last_recalled       TEXT,
    tags                TEXT NOT NULL DEFAULT '[]',
    task_description    TEXT NOT NULL,
    critique            TEXT NOT NULL,
    lesson              TEXT NOT NULL,
    -- A hash of the lesson's words. NULL marks a row from 0.1 that is not adopted yet.
    wording_key         INTEGER,
    -- What the tokenizer would miss: parts of identifiers, CJK pairs, merged wordings, errors.
    terms               TEXT,
    similar             TEXT NOT NULL DEFAULT '[]', -- ids of the lessons it resembled when new
    draft               TEXT NOT NULL
);
CREATE INDEX reflections_by_wording ON reflections (wording_key);
CREATE INDEX reflections_by_successor ON reflections (superseded_by)
WHERE superseded_by IS NOT NULL;

CREATE VIRTUAL TABLE reflections_fts USING fts5 (
    task_description, critique, lesson, tags, terms,
    content = 'reflections', content_rowid = 'seq',
    tokenize = 'porter unicode61 remove_diacritics 2'
);

-- Writes that turned out to repeat a lesson.
CREATE TABLE merged_writes (
    id         TEXT NOT NULL PRIMARY KEY,
    lesson_id  TEXT NOT NULL,
    project    TEXT,
    created_at TEXT NOT NULL,
    task       TEXT NOT NULL,
    critique   TEXT NOT NULL,
    lesson     TEXT NOT NULL
);
CREATE INDEX merged_writes_by_lesson ON merged_writes (lesson_id);

-- So that an import does not bring them back.
CREATE TABLE forgotten (id TEXT NOT NULL PRIMARY KEY) WITHOUT ROWID;

-- Supersessions that an import has met, also those that lost to another or closed a cycle.
CREATE TABLE supersessions (
    lesson_id    TEXT NOT NULL,
    successor_id TEXT NOT NULL,
    PRIMARY KEY (lesson_id, successor_id)
) WITHOUT ROWID;

CREATE TABLE eval_signals (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    reflection_id TEXT NOT NULL REFERENCES reflections (id) ON DELETE CASCADE,
    evaluator     TEXT NOT NULL,
    passed        INTEGER NOT NULL,
    undecided     INTEGER NOT NULL DEFAULT 0, -- the verdict was null, which 0.1 cannot read
    summary       TEXT NOT NULL,
    errors_json   TEXT NOT NULL DEFAULT '[]'
);
CREATE INDEX eval_signals_by_lesson ON eval_signals (reflection_id);

-- The errors that a lesson was written for. The fingerprint is '' when only the pattern is known.
CREATE TABLE lesson_errors (
    id          INTEGER PRIMARY KEY,
    lesson_id   TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    pattern_id  TEXT,
    message     TEXT NOT NULL,
    UNIQUE (lesson_id, fingerprint)
);
CREATE INDEX lesson_errors_by_fingerprint ON lesson_errors (fingerprint);
CREATE INDEX lesson_errors_by_pattern ON lesson_errors (pattern_id);

-- Ids only rise, so a connection can keep what it has read and ask for the rest.
CREATE TABLE lesson_vectors (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    lesson_seq INTEGER NOT NULL,
    model      TEXT NOT NULL,
    vector     BLOB NOT NULL, -- a signed byte for each dimension; only the direction counts
    UNIQUE (lesson_seq, model)
);

-- Every vote, with an id of its own so that two stores can be merged.
CREATE TABLE ballots (
    id         TEXT NOT NULL PRIMARY KEY,
    lesson_id  TEXT NOT NULL,
    helpful    INTEGER NOT NULL CHECK (helpful IN (0, 1)),
    source     TEXT NOT NULL CHECK (source IN ('explicit', 'automatic')),
    weight     INTEGER NOT NULL DEFAULT 1 CHECK (weight > 0), -- 0.1 kept only totals
    created_at TEXT NOT NULL
);
CREATE INDEX ballots_by_lesson ON ballots (lesson_id);

CREATE TABLE error_patterns (
    id          TEXT PRIMARY KEY,
    category    TEXT NOT NULL,
    description TEXT NOT NULL,
    occurrences INTEGER NOT NULL DEFAULT 1,
    first_seen  TEXT NOT NULL,
    last_seen   TEXT NOT NULL
);

CREATE TABLE pattern_occurrences (
    id         INTEGER PRIMARY KEY,
    pattern_id TEXT NOT NULL,
    event      TEXT NOT NULL, -- the same for all that one run or one write reported
    project    TEXT,
    created_at TEXT NOT NULL
);
CREATE INDEX pattern_occurrences_by_time ON pattern_occurrences (pattern_id, created_at);

-- Daily totals, so that a trend costs the same however many occurrences there are.
CREATE TABLE pattern_days (
    pattern_id  TEXT NOT NULL,
    day         TEXT NOT NULL,
    occurrences INTEGER NOT NULL,
    PRIMARY KEY (pattern_id, day)
) WITHOUT ROWID;
