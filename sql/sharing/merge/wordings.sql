-- The writes that were merged into lessons.

CREATE TEMP TABLE new_wordings AS
SELECT * FROM (
    SELECT *, row_number() OVER (
        PARTITION BY id ORDER BY created_at, lesson_id, lesson, task, critique) AS place
    FROM incoming_wordings
    WHERE lesson_id IN (SELECT id FROM reflections)
        AND id NOT IN (SELECT id FROM reflections) AND id NOT IN forgotten) i
WHERE place = 1 AND NOT EXISTS (
    SELECT 1 FROM merged_writes m
    WHERE m.id = i.id AND (m.created_at, m.lesson_id, m.lesson, m.task, m.critique)
        <= (i.created_at, i.lesson_id, i.lesson, i.task, i.critique));

INSERT INTO merged_writes (id, lesson_id, project, created_at, task, critique, lesson)
SELECT id, lesson_id, reflect_project(), created_at, task, critique, lesson FROM new_wordings
WHERE true
ON CONFLICT DO UPDATE SET lesson_id = excluded.lesson_id, created_at = excluded.created_at,
    task = excluded.task, critique = excluded.critique, lesson = excluded.lesson;

SELECT changes() AS wordings;

UPDATE reflections SET terms = reflect_terms(n.words, coalesce(terms, ''))
FROM (
    SELECT lesson_id, group_concat(task || ' ' || critique || ' ' || lesson, ' ') AS words
    FROM new_wordings GROUP BY lesson_id) n
WHERE n.lesson_id = reflections.id;

UPDATE reflections
SET merge_count = (SELECT count(*) FROM merged_writes WHERE lesson_id = reflections.id)
WHERE merge_count <> (SELECT count(*) FROM merged_writes WHERE lesson_id = reflections.id);
