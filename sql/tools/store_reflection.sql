INSERT INTO lessons (id, task, critique, lesson, outcome, tags, supersedes)
VALUES (reflect_uuid7(), :task, :critique, :lesson, :outcome, :tags, :supersedes);

SELECT json_object(
    'reflection_id', lesson_id,
    'pattern_id', pattern_id,
    'is_duplicate', json(iif(is_duplicate, 'true', 'false')),
    'similar', json(coalesce(
        (SELECT lessons FROM similar_lessons WHERE write_id = reflect_last_uuid7()), '[]'))
) AS result
FROM lesson_writes JOIN reflections ON id = lesson_id
WHERE write_id = reflect_last_uuid7();
