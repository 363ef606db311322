-- The server has run and parsed the evaluators. :signals is their results, and :runs the same as
-- [{command, directory, report}].
SELECT json_object(
    'signals', json(:signals),
    'known_lessons', (
        SELECT json_group_array(json_object('id', id, 'lesson', lesson, 'task_description', task,
            'pattern_id', pattern_id, 'confidence', confidence, 'matched_by', matched_by,
            'project', iif(is_other_project, project, NULL)))
        FROM reflect_known_lessons(
            (SELECT json_group_array(value -> 'report') FROM json_each(:runs)), NULL, 3))
) AS result;
