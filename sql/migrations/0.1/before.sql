-- Moves the rows of a 0.1 store aside, so that the schema can take their tables' names.
CREATE TABLE reflect_old_signals AS SELECT * FROM eval_signals;
CREATE TABLE reflect_old_patterns AS SELECT * FROM error_patterns;
CREATE TABLE reflect_old_reflections AS SELECT rowid AS seq, * FROM reflections;

-- Ours take the place of its triggers. The user's own are made again at the end.
DELETE FROM reflect_old_objects
WHERE name IN ('reflections_ai', 'reflections_ad', 'reflections_au');

DROP TABLE IF EXISTS reflections_fts;
DROP TABLE eval_signals;
DROP TABLE error_patterns;
DROP TABLE reflections;
