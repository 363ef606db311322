INSERT INTO lessons (id, task, critique, lesson, outcome, tags, draft, signals, supersedes)
SELECT reflect_uuid7(), :task, :critique, :lesson, :outcome, :tags, :draft, signals, :supersedes
FROM reflect_given_signals(
    :signals, :incident, :error, printf('%s %s %s', :task, :critique, :lesson));

UPDATE reflections SET author = reflect_sanitize(:author)
WHERE id = reflect_last_uuid7() AND :author NOTNULL;

-- The cues that are given take the place of inherited ones of their kind.
DELETE FROM cues WHERE lesson_id = reflect_last_uuid7()
    AND kind IN (SELECT kind FROM reflect_given_cues(NULL, :files, :guard, :always));

INSERT INTO cues
SELECT lesson_id, kind, value
FROM lesson_writes, reflect_given_cues(json_array(:error), :files, :guard, :always)
WHERE write_id = reflect_last_uuid7() AND value NOTNULL;

-- A duplicate may have been written for another pattern than the lesson that it joined.
SELECT json_set(result, '$.pattern_id', p.id, '$.pattern_occurrences', coalesce(p.occurrences, 0),
    '$.confidence', confidence) AS result
FROM reflect_write_result(reflect_last_uuid7())
JOIN reflections r ON r.id = result ->> 'reflection_id'
LEFT JOIN error_patterns p ON p.id = coalesce(
    iif(result ->> 'is_duplicate',
        (SELECT pattern_id FROM reflect_errors(:signals) WHERE pattern_id IS NOT NULL
            UNION ALL
            SELECT pattern_id FROM lesson_errors
            WHERE lesson_id = r.id AND message = result ->> 'tied_to'), NULL),
    r.pattern_id);
