-- All of the report but its lessons, which report_lessons.sql gives row by row.
WITH top AS MATERIALIZED (SELECT id FROM error_patterns ORDER BY occurrences DESC, id LIMIT 10),
charted AS (SELECT id FROM top LIMIT 5),
-- Counted once for each error, since many lessons may be tied to one.
busiest AS MATERIALIZED (
    SELECT lesson_id, sum(times) AS times
    FROM (SELECT fingerprint, count(*) AS times FROM incidents GROUP BY 1)
    CROSS JOIN lesson_errors USING (fingerprint)
    CROSS JOIN reflections r ON r.id = lesson_id
    WHERE superseded_by IS NULL
    GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 8)
SELECT json_object(
    'project', :project,
    'today', date('now'),
    'incidents', (SELECT count(*) FROM incidents),
    'fixed', (SELECT count(closed_at) FROM incidents),
    'runs_to_fix', (SELECT avg(run_count) FROM incidents WHERE closed_at NOT NULL),
    'times_shown', (SELECT count(*) FROM showings),
    'days', (
        SELECT json_group_array(json_array(day, pattern, errors)) FROM (
            SELECT day, iif(pattern_id IN charted, pattern_id, NULL) AS pattern,
                sum(occurrences) AS errors
            FROM (
                SELECT day, pattern_id, occurrences FROM pattern_days
                UNION ALL
                SELECT date(opened_at), NULL, 1 FROM incidents WHERE pattern_id IS NULL)
            WHERE day <= date('now')
            GROUP BY 1, 2 ORDER BY 1)),
    'patterns', (
        SELECT json_group_array(json((SELECT object FROM pattern_objects WHERE id = top.id)))
        FROM top),
    'effects', (
        SELECT json_group_array(json_object('lesson', lesson, 'before', errors_before,
            'after', errors_after))
        FROM busiest CROSS JOIN lesson_effect ON id = lesson_id),
    'recovery', (
        SELECT json_object('conversations', conversations, 'came_again', came_again,
            'answered', answered, 'with_answer', commands_with_answer,
            'without_answer', commands_without_answer)
        FROM recovery),
    'remedies', (
        SELECT json_group_array(json_array(error, fix, times_worked)) FROM (
            SELECT * FROM remedies WHERE NOT is_quiet
            ORDER BY times_worked DESC, last_seen DESC LIMIT 6)),
    'stale', (
        SELECT json_group_array(json_array(substr(id, -8), substr(text, 1, 300), missing_path))
        FROM (
            SELECT id, lesson AS text, missing_path FROM stale_lessons
            UNION ALL
            SELECT id, fix, s.missing_path FROM stale_remedies s JOIN remedies USING (id))),
    'files', (
        SELECT json_group_array(json_array(file, incidents))
        FROM (SELECT * FROM hot_files LIMIT 6)),
    'unlearned', (
        SELECT json_group_array(json_array(substr(message, 1, 300), incidents))
        FROM (SELECT * FROM errors_without_lesson LIMIT 6))
);
