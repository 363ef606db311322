-- reflect_write_result(write_id): what the tools that store a lesson say about it.
SELECT json_object(
    'reflection_id', lesson_id,
    'pattern_id', pattern_id,
    'is_duplicate', json(iif(is_duplicate, 'true', 'false')),
    'similar', json(coalesce((SELECT lessons FROM similar_lessons WHERE write_id = ?1), '[]')),
    -- A repeated write has added its errors to those that were there.
    'tied_to', (
        SELECT message FROM lesson_errors e WHERE lesson_id = r.id AND fingerprint <> ''
            AND (NOT is_duplicate OR e.id = (SELECT max(id) FROM lesson_errors WHERE lesson_id = r.id))
        ORDER BY e.id),
    'cues', (
        SELECT json_group_array(json_object('kind', kind, 'value', value)) FROM cues
        WHERE lesson_id = r.id AND kind <> 'error'),
    'note', (
        SELECT 'It is tied to no error. To tie it to one, store it again with the message as error.'
        WHERE NOT EXISTS (SELECT 1 FROM lesson_errors WHERE lesson_id = r.id AND fingerprint <> '')))
FROM lesson_writes JOIN reflections r ON r.id = lesson_id WHERE write_id = ?1
