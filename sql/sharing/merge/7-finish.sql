-- Brings up to date what follows from a lesson's facts, and empties the tables of the import.

INSERT OR IGNORE INTO reflect_marks
SELECT 'changed', id FROM reflect_incoming
WHERE kind IN ('merged', 'wording', 'signal', 'edit', 'cue')
    OR (kind = 'successor' AND (line IS NULL OR line = 'retired'));

-- This also puts each of them in the outbox.
UPDATE reflections
SET merge_count = (SELECT count(*) FROM merged_writes WHERE lesson_id = reflections.id)
WHERE id IN (
    SELECT id FROM reflect_marks WHERE mark IN ('changed', 'adopted')
    UNION SELECT id FROM reflect_incoming WHERE kind IN ('superseded', 'retired'));

-- Changing a superseded lesson also applies the edits of the one that replaced it, which must by
-- then have saved its first text.
INSERT INTO changed_lessons (id)
SELECT id FROM reflect_marks CROSS JOIN reflections USING (id) WHERE mark = 'changed'
ORDER BY superseded_by IN (SELECT id FROM reflections);

DELETE FROM reflect_marks
WHERE mark = 'updated' AND id IN (SELECT id FROM reflect_marks WHERE mark = 'lessons');

INSERT INTO reflect_counts SELECT mark, count(*) FROM reflect_marks
WHERE mark IN ('lessons', 'updated', 'orphans') GROUP BY mark;

DELETE FROM reflect_marks;
DELETE FROM reflect_incoming;
