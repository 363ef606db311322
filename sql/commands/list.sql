-- Which lessons to list. Only keys are sorted; list_lessons.sql then reads them one at a time.
WITH matches AS MATERIALIZED (
    SELECT seq, id, created_at FROM (
        SELECT seq, id, created_at, superseded_by, outcome, pattern_id, tags FROM reflections
        WHERE NOT :user
        UNION ALL
        SELECT seq, id, created_at, superseded_by, outcome, pattern_id, tags
        FROM reflect_personal_lessons) r
    WHERE (:superseded OR superseded_by IS NULL)
        AND (NOT :stale OR id IN (SELECT id FROM stale_lessons))
        AND (:outcome IS NULL OR outcome = :outcome)
        AND (:pattern IS NULL OR pattern_id = :pattern
            OR id IN (SELECT lesson_id FROM lesson_errors WHERE pattern_id = :pattern))
        AND (:tags IS NULL OR NOT EXISTS (
            SELECT reflect_fold(value) FROM json_each(:tags)
            EXCEPT SELECT reflect_fold(value) FROM json_each(reflect_tags(r.tags)))))
SELECT json_object('ids', json_group_array(id), 'total', (SELECT count(*) FROM matches),
    'remedies', (
        SELECT json_group_array(json_object('id', id, 'fix', fix, 'last_seen', last_seen,
            'missing_path', missing_path))
        FROM stale_remedies JOIN remedies USING (id) WHERE :stale AND NOT :user))
FROM (
    SELECT id FROM matches ORDER BY created_at DESC, seq DESC
    LIMIT coalesce(:limit, iif(:all OR :stale, -1, 20)));
