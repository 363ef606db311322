-- The server has run and parsed the evaluators. :signals is their results, and :runs the same as
-- [{command, directory, report}]. This gives all that is known of the errors, shown before or not.
WITH found AS MATERIALIZED (
    SELECT json_group_array(json_object('id', id, 'error', error, 'command', command, 'fix', fix || caveat,
        'times_worked', times_worked, 'times_failed', times_failed)) AS remedies
    FROM (SELECT DISTINCT k.* FROM json_each(:runs), reflect_known_remedies(value -> 'report') k LIMIT 2))
SELECT json_remove(json_object(
    'signals', json(:signals),
    'known_lessons', (
        SELECT json_group_array(json_object('id', id, 'lesson', lesson || caveat,
            'task_description', task, 'pattern_id', pattern_id, 'confidence', confidence,
            'matched_by', matched_by, 'project', iif(is_other_project, project, NULL)))
        FROM (
            SELECT k.*, min(k.rowid + run.key / 100.0) AS place
            FROM json_each(:runs) run, reflect_known_lessons(run.value -> 'report', NULL, 3) k
            GROUP BY k.id ORDER BY place)),
    'remedies', json(remedies)), iif(remedies = '[]', '$.remedies', '$.nothing')) AS result
FROM found;
