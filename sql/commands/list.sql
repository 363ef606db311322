-- Only keys are sorted, so that a large store's text is read just for the lessons shown.
WITH matches AS MATERIALIZED (
    SELECT seq, created_at FROM reflections r
    WHERE (:superseded OR superseded_by IS NULL)
        AND (:outcome IS NULL OR outcome = :outcome)
        AND (:pattern IS NULL OR pattern_id = :pattern
            OR id IN (SELECT lesson_id FROM lesson_errors WHERE pattern_id = :pattern))
        AND (:tags IS NULL OR NOT EXISTS (
            SELECT 1 FROM json_each(:tags) wanted
            WHERE NOT EXISTS (
                SELECT 1 FROM json_each(r.tags) own WHERE fold(own.value) = fold(wanted.value)))))
SELECT json_object(
    'lessons', json_group_array(json_object(
        'id', id, 'task', task_description, 'critique', critique, 'lesson', lesson,
        'outcome', outcome, 'tags', json(tags), 'pattern_id', pattern_id, 'confidence', confidence,
        'validation_count', validation_count, 'contradiction_count', contradiction_count,
        'project', project, 'created_at', created_at, 'last_recalled', last_recalled,
        'superseded_by', superseded_by)),
    'total', (SELECT count(*) FROM matches)) AS result,
    json_group_array(id) AS ids
FROM (
    SELECT seq FROM matches ORDER BY created_at DESC, seq DESC
    LIMIT coalesce(:limit, iif(:all, -1, 20)))
CROSS JOIN reflections USING (seq);
