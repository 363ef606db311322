-- Which lessons to list. Only keys are sorted; list_lessons.sql then reads them one at a time.
WITH matches AS MATERIALIZED (
    SELECT seq, id, created_at FROM reflections r
    WHERE (:superseded OR superseded_by IS NULL)
        AND (:outcome IS NULL OR outcome = :outcome)
        AND (:pattern IS NULL OR pattern_id = :pattern
            OR id IN (SELECT lesson_id FROM lesson_errors WHERE pattern_id = :pattern))
        AND (:tags IS NULL OR NOT EXISTS (
            SELECT 1 FROM json_each(:tags) wanted
            WHERE NOT EXISTS (
                SELECT 1 FROM json_each(r.tags) own WHERE fold(own.value) = fold(wanted.value)))))
SELECT json_object('ids', json_group_array(id), 'total', (SELECT count(*) FROM matches))
FROM (
    SELECT id FROM matches ORDER BY created_at DESC, seq DESC
    LIMIT coalesce(:limit, iif(:all, -1, 20)));
