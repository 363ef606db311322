-- All of the report but its lessons, which report_lessons.sql gives row by row.
WITH top AS MATERIALIZED (SELECT id FROM error_patterns ORDER BY occurrences DESC, id LIMIT 10),
charted AS (SELECT id FROM top LIMIT 5)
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
        FROM (
            SELECT * FROM lesson_effect
            WHERE id IN (SELECT e.lesson_id FROM lesson_errors e
                WHERE fingerprint IN (SELECT fingerprint FROM incidents))
            ORDER BY errors_before + errors_after DESC, id LIMIT 8)),
    'files', (
        SELECT json_group_array(json_array(file, incidents))
        FROM (SELECT * FROM hot_files LIMIT 6)),
    'unlearned', (
        SELECT json_group_array(json_array(substr(message, 1, 300), incidents))
        FROM (SELECT * FROM errors_without_lesson LIMIT 6))
) AS summary, lower(hex(randomblob(16))) AS nonce;
