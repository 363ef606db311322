-- Adds the lessons that are new. The steps after it work on the lessons that are then in the store.
-- Wherever two values compete, a fixed order of the values picks one, so the order of imports does
-- not matter.

CREATE TEMP TABLE newcomers (id TEXT PRIMARY KEY, staged INTEGER) WITHOUT ROWID;
CREATE TEMP TABLE updated (id TEXT PRIMARY KEY) WITHOUT ROWID;

INSERT OR IGNORE INTO newcomers
SELECT lesson_id, rowid FROM incoming_lessons
WHERE lesson_id NOT IN (SELECT id FROM reflections) AND lesson_id NOT IN forgotten;

SELECT changes() AS lessons;

-- A write that was merged here and stands alone there becomes a lesson, as it may have votes.
DELETE FROM merged_writes WHERE id IN (SELECT id FROM newcomers);

INSERT INTO prepared_lessons
SELECT * FROM incoming_lessons WHERE rowid IN (SELECT staged FROM newcomers);

-- In a store that serves many projects, a lesson that another of them holds becomes this one's too,
-- in the way that a repeated write would. The id keeps that write out of exports.
INSERT OR IGNORE INTO merged_writes (id, lesson_id, project, created_at, task, critique, lesson)
SELECT id || '@' || shared_hash(reflect_project()), id, reflect_project(), created_at,
    task_description, critique, lesson
FROM reflections
WHERE id IN (SELECT lesson_id FROM incoming_tags WHERE lesson_id NOT IN chosen
    EXCEPT SELECT id FROM newcomers);

SELECT :lessons + changes() AS lessons;

SELECT count(*) FILTER (WHERE lesson_id IN forgotten) AS forgotten,
    count(*) FILTER (WHERE lesson_id NOT IN forgotten) AS orphans
FROM (
    SELECT lesson_id FROM incoming_tags
    UNION SELECT lesson_id FROM incoming_drafts
    UNION SELECT lesson_id FROM incoming_signals
    UNION SELECT lesson_id FROM incoming_supersessions
    UNION SELECT lesson_id FROM incoming_ballots
    UNION SELECT lesson_id FROM incoming_wordings)
WHERE lesson_id NOT IN (SELECT id FROM reflections);
