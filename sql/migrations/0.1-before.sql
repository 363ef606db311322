-- Moves the rows of a 0.1 store aside, so that the schema can take their tables' names. Signals go
-- first: with foreign keys on, dropping reflections would delete them.
CREATE TABLE old_signals AS SELECT * FROM eval_signals;
CREATE TABLE old_patterns AS SELECT * FROM error_patterns;
CREATE TABLE old_reflections AS SELECT rowid AS seq, * FROM reflections;
DROP TRIGGER IF EXISTS reflections_ai;
DROP TRIGGER IF EXISTS reflections_ad;
DROP TRIGGER IF EXISTS reflections_au;
DROP TABLE IF EXISTS reflections_fts;
DROP TABLE eval_signals;
DROP TABLE error_patterns;
DROP TABLE reflections;
