-- One id with several lesson lines. The earliest text stands, and the others stay findable as its
-- wordings. It gets the union of their tags, and the first of their patterns.

INSERT INTO reflect_incoming
SELECT 'lesson', line ->> 'id', line, 'store'
FROM reflect_export(1, (SELECT json_group_array(DISTINCT id) FROM reflect_versions))
WHERE line ->> 'kind' = 'lesson' AND line ->> 'reflect' = 1;

INSERT INTO reflect_counts SELECT 'conflicts', count(*) FROM (
    SELECT 1 FROM reflect_versions
    GROUP BY id HAVING count(DISTINCT json_array(lesson, task, critique, outcome)) > 1);

INSERT INTO reflect_incoming
SELECT iif(place = 1, 'merged', 'wording'), id,
    json_object('lesson', lesson, 'task', task, 'critique', critique, 'outcome', outcome,
        'created_at', created_at, 'tags', json(all_tags), 'pattern_id', least_pattern, 'write_id',
        id || '~' || reflect_digest(json_array(created_at, lesson, task, critique, outcome))),
    'line'
FROM (
    SELECT DISTINCT id, created_at, lesson, task, critique, outcome,
        dense_rank() OVER earliest_first AS place, first_value(lesson) OVER earliest_first AS first_lesson
    FROM reflect_versions
    WINDOW earliest_first AS (PARTITION BY id ORDER BY created_at, lesson, task, critique, outcome))
JOIN (
    SELECT id, reflect_tag_union(json_group_array(json(tags))) AS all_tags,
        min(pattern_id) AS least_pattern
    FROM reflect_versions GROUP BY id) USING (id)
-- A rule, whose id is of version 8, that two teammates imported was not written twice.
WHERE place = 1 OR lesson <> first_lesson OR id NOT GLOB '????????-????-8*';

SELECT reflect_fail('lesson ' || id || ' would have more than 2000 tags') FROM reflect_incoming
WHERE kind = 'merged' AND json_array_length(line, '$.tags') > 2000;

DELETE FROM reflect_incoming AS i WHERE kind = 'merged' AND EXISTS (
    SELECT 1 FROM reflect_versions v WHERE v.id = i.id AND v.origin = 'store'
        AND (created_at, lesson, task, critique, outcome, tags, pattern_id)
        IS (line ->> 'created_at', line ->> 'lesson', line ->> 'task', line ->> 'critique',
            line ->> 'outcome', line -> 'tags', line ->> 'pattern_id'));

-- This is the text before any edit. The last file applies the edits again.
UPDATE reflections SET created_at = line ->> 'created_at', lesson = line ->> 'lesson',
    task_description = line ->> 'task', critique = line ->> 'critique', outcome = line ->> 'outcome',
    tags = line -> 'tags', pattern_id = line ->> 'pattern_id'
FROM reflect_incoming i WHERE kind = 'merged' AND reflections.id = i.id;

DELETE FROM lesson_edits
WHERE edited_at = '' AND lesson_id IN (SELECT id FROM reflect_incoming WHERE kind = 'merged');

DELETE FROM lesson_vectors WHERE lesson_seq IN (
    SELECT seq FROM reflect_incoming CROSS JOIN reflections USING (id) WHERE kind = 'merged');

INSERT INTO reflect_marks
SELECT 'updated', id FROM reflect_incoming WHERE kind = 'merged'
UNION
SELECT 'updated', id FROM reflect_incoming CROSS JOIN reflections USING (id)
WHERE kind = 'original_draft' AND line ->> 'draft' > draft;

UPDATE reflections SET draft = max(draft, best) FROM (
    SELECT id, max(line ->> 'draft') AS best FROM reflect_incoming
    WHERE kind = 'original_draft' GROUP BY id) i
WHERE reflections.id = i.id;

UPDATE reflections SET author = coalesce(min(author, best), best) FROM (
    SELECT id, min(line ->> 'name') AS best FROM reflect_incoming
    WHERE kind = 'author' GROUP BY id) i
WHERE reflections.id = i.id;
