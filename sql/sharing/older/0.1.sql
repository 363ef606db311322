-- Makes a database of 0.1 export like a current one, without writing to it: temporary names hide
-- those of the file. 1.sql follows.
CREATE TEMP VIEW reflections AS
SELECT *, NULL AS superseded_by, NULL AS project, 0 AS at_home, NULL AS wording_key, NULL AS author
FROM main.reflections;

CREATE TEMP VIEW eval_signals AS SELECT *, 0 AS undecided FROM main.eval_signals;

CREATE TEMP TABLE ballots (id, lesson_id, helpful, source, weight, created_at);
CREATE TEMP TABLE merged_writes (id, lesson_id, project, created_at, task, critique, lesson);
CREATE TEMP TABLE supersessions (lesson_id, successor_id);
