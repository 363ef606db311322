-- The same as 0.1.sql, for a store of format 1.
CREATE TEMP VIEW IF NOT EXISTS reflections AS SELECT *, NULL AS author FROM main.reflections;

CREATE TEMP TABLE lesson_edits (lesson_id, field, edited_at, value);
CREATE TEMP TABLE lesson_cues (lesson_id, kind, value, changed_at, is_set);
CREATE TEMP TABLE loose_facts (lesson_id, line, project, at_home);
CREATE TEMP TABLE outranked (id);
CREATE TEMP TABLE remedy_log (id, project, fingerprint, error, command, fix, error_fingerprint,
    is_general, times_worked, times_failed, last_seen);
