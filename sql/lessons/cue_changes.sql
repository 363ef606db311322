-- reflect_prepare_cues(lesson_id, kind, value, is_set): the rows for lesson_cues that set or remove a
-- cue, each dated after the row that it replaces. A new error comes with the signal that holds it.
WITH checked AS MATERIALIZED (
    SELECT CASE WHEN NOT EXISTS (SELECT 1 FROM reflections WHERE id = ?1)
            THEN reflect_fail('no lesson has that id')
        WHEN ?2 = 'error' AND ?4 THEN (
            SELECT signals -> 0 FROM reflect_error_signal(coalesce(?3, ''))
            CROSS JOIN reflect_prepare_lesson(NULL, '', '', '-', 'failure', NULL, NULL, signal,
                NULL, NULL, NULL, NULL, 'check')) END AS signal),
changes (value, signal) AS (
    SELECT fingerprint, iif(e.rowid = min(e.rowid) OVER (), signal, NULL)
    FROM checked CROSS JOIN reflect_errors(signal) e
    UNION ALL
    SELECT fingerprint, NULL FROM lesson_errors
    WHERE ?2 = 'error' AND NOT ?4 AND lesson_id = ?1 AND message = ?3
    UNION ALL
    SELECT value, NULL
    FROM json_each(CASE WHEN ?2 = 'error' THEN '[]'
        WHEN ?4 THEN reflect_cue_values(?2, ?3) ELSE json_array(?3) END))
SELECT ?1, ?2, changes.value,
    max(strftime('%Y-%m-%dT%H:%M:%fZ', 'now'),
        coalesce(strftime('%Y-%m-%dT%H:%M:%fZ', changed_at, '+0.001 seconds'), '')),
    ?4, signal
FROM changes LEFT JOIN lesson_cues c ON (lesson_id, kind, c.value) = (?1, ?2, changes.value)
WHERE is_set IS NOT ?4
