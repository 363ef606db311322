-- Where an import collects its lines, checked and redacted, before it touches the store. The other
-- files here each take one kind of line.
CREATE TEMP TABLE incoming_lessons AS SELECT * FROM prepared_lessons;
CREATE TEMP TABLE incoming_tags (lesson_id TEXT, tags TEXT, UNIQUE (lesson_id, tags));
CREATE TEMP TABLE incoming_drafts (lesson_id TEXT, draft TEXT);
CREATE TEMP TABLE incoming_signals (lesson_id TEXT, evaluator TEXT, passed TEXT, summary TEXT,
    errors TEXT);
CREATE TEMP TABLE incoming_errors (lesson_id TEXT, fingerprint TEXT, pattern_id TEXT, message TEXT,
    severity TEXT);
CREATE TEMP TABLE incoming_supersessions (lesson_id TEXT, successor_id TEXT);
CREATE TEMP TABLE incoming_ballots (id TEXT, lesson_id TEXT, helpful INTEGER, source TEXT,
    weight INTEGER, cast_at TEXT);
CREATE TEMP TABLE incoming_wordings (id TEXT, lesson_id TEXT, created_at TEXT, task TEXT,
    critique TEXT, lesson TEXT);
