-- Moves the rows of a 0.1 store aside, so that the schema can take their tables' names.
CREATE TABLE reflect_old_signals AS SELECT * FROM eval_signals;
CREATE TABLE reflect_old_patterns AS SELECT * FROM error_patterns;
CREATE TABLE reflect_old_reflections AS SELECT rowid AS seq, * FROM reflections;
DROP TRIGGER IF EXISTS reflections_ai;
DROP TRIGGER IF EXISTS reflections_ad;
DROP TRIGGER IF EXISTS reflections_au;

-- The user's own indexes and triggers go with the tables, and are made again at the end.
CREATE TABLE reflect_old_attachments AS SELECT sql FROM sqlite_schema
WHERE type IN ('index', 'trigger') AND sql IS NOT NULL
    AND lower(tbl_name) IN ('reflections', 'eval_signals', 'error_patterns');

DROP TABLE IF EXISTS reflections_fts;
DROP TABLE eval_signals;
DROP TABLE error_patterns;
DROP TABLE reflections;
