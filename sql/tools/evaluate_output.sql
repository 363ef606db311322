-- The server has run and parsed the evaluators. :signals is their results, and :runs the same as
-- [{command, directory, report}]. When it only parsed, the command is null and there is :output.
INSERT INTO runs (command, directory, report, output, exit_code)
SELECT value ->> 'command', value ->> 'directory', value -> 'report', :output,
    CASE WHEN :output NOTNULL THEN :exit_code WHEN value ->> '$.report.passed' THEN 0 END
FROM json_each(:runs);

-- What each run shows, whether or not it was shown before.
SELECT json_object(
    'signals', json(:signals),
    'known_lessons', (
        SELECT json_group_array(json_object('id', id, 'lesson', lesson, 'task_description', task,
            'pattern_id', pattern_id, 'confidence', confidence, 'matched_by', matched_by,
            'project', iif(is_other_project, project, NULL)))
        FROM (
            SELECT k.*, min(k.rowid + run.key / 100.0) AS place
            FROM json_each(:runs) run, reflect_known_lessons(run.value -> 'report', NULL, 3) k
            GROUP BY k.id ORDER BY place))
) AS result;
