-- Adds the new lessons, and sets aside the facts that have no lesson here.

INSERT INTO reflect_marks
SELECT DISTINCT 'lessons', id FROM reflect_versions WHERE id NOT IN (SELECT id FROM reflections);

-- A lesson from elsewhere counts once for its pattern, on the day it was written, as it would if it
-- were written here or migrated. One that got its pattern here was counted then.
INSERT INTO new_occurrences (pattern_id, category, description, event, project, created_at)
SELECT v.pattern_id, errors ->> '$[0].category', errors ->> '$[0].description', 'import ' || v.id,
    reflect_project(), v.created_at
FROM (
    SELECT id, pattern_id, min(created_at) AS created_at FROM reflect_versions
    WHERE pattern_id IS NOT NULL GROUP BY id, pattern_id) v
LEFT JOIN reflections r ON r.id = v.id
CROSS JOIN reflect_prepare_lesson(NULL, '', '', '', 'failure', NULL, NULL, NULL, NULL, v.pattern_id,
    NULL, NULL, 1)
WHERE r.pattern_id IS NULL OR (
    SELECT NOT max(o.pattern_id = v.pattern_id) FROM pattern_occurrences o
    WHERE o.pattern_id IN (r.pattern_id, v.pattern_id) AND event = 'import ' || v.id);

-- A write that was merged here and stands alone there becomes a lesson, as it may have votes.
INSERT OR IGNORE INTO reflect_marks
SELECT 'changed', lesson_id FROM reflect_marks CROSS JOIN merged_writes USING (id)
WHERE mark = 'lessons';

DELETE FROM merged_writes WHERE id IN (SELECT id FROM reflect_marks WHERE mark = 'lessons');

-- Each is made from one of its lines, and the next file weighs any others.
UPDATE reflect_incoming SET kind = 'first' WHERE rowid IN (
    SELECT min(staged) FROM reflect_versions
    WHERE id IN (SELECT id FROM reflect_marks WHERE mark = 'lessons') GROUP BY id);

-- A lesson can gather more tags than one write may bring.
INSERT INTO prepared_lessons
SELECT prepared.* FROM reflect_incoming i CROSS JOIN reflect_prepare_lesson(i.id, line ->> 'task',
    line ->> 'critique', line ->> 'lesson', line ->> 'outcome',
    iif(length(CAST(line -> 'tags' AS BLOB)) <= 200, line -> 'tags', NULL), NULL, NULL, NULL,
    line ->> 'pattern_id', NULL, line ->> 'created_at', 1) prepared
WHERE kind = 'first';

INSERT OR IGNORE INTO reflect_marks SELECT 'changed', id FROM reflect_incoming
WHERE kind = 'first' AND length(CAST(line -> 'tags' AS BLOB)) > 200;

UPDATE reflections SET tags = line -> 'tags' FROM reflect_incoming i
WHERE kind = 'first' AND i.id IN (SELECT id FROM reflect_marks WHERE mark = 'changed')
    AND reflections.id = i.id;

DELETE FROM reflect_incoming WHERE kind = 'first';

INSERT INTO reflect_marks SELECT DISTINCT 'orphans', id FROM reflect_incoming
WHERE kind NOT IN ('', 'erased', 'remedy') AND id NOT IN (SELECT id FROM reflections);

INSERT INTO reflect_counts
SELECT 'unknown', count(DISTINCT line) FROM reflect_incoming WHERE kind = '';

UPDATE reflect_incoming SET origin = 'loose'
WHERE kind IN ('', 'erased') OR id IN (SELECT id FROM reflect_marks WHERE mark = 'orphans');

INSERT INTO loose_facts (lesson_id, kind, line, project, at_home)
SELECT DISTINCT id, kind, line, reflect_project(), reflect_is_at_home() FROM reflect_incoming
WHERE origin = 'loose';

INSERT INTO outbox
SELECT id, (SELECT coalesce(max(change), 0) + 1 FROM outbox) FROM reflect_incoming
WHERE origin = 'loose'
ON CONFLICT DO UPDATE SET change = excluded.change;

DELETE FROM reflect_incoming WHERE origin = 'loose';
