INSERT INTO lessons (id, task, critique, lesson, outcome, tags, signals, supersedes)
SELECT reflect_uuid7(), :task, :critique, :lesson, :outcome, :tags, signals, :supersedes
FROM reflect_given_signals(NULL, :incident, :error);

UPDATE reflections SET author = reflect_sanitize(:author)
WHERE id = reflect_last_uuid7() AND :author NOTNULL;

-- The cues that are given take the place of inherited ones of their kind.
DELETE FROM cues WHERE lesson_id = reflect_last_uuid7()
    AND kind IN (SELECT kind FROM reflect_given_cues(NULL, :files, :guard, :always));

INSERT INTO cues
SELECT lesson_id, kind, value
FROM lesson_writes, reflect_given_cues(json_array(:error), :files, :guard, :always)
WHERE write_id = reflect_last_uuid7() AND value NOTNULL;

SELECT result FROM reflect_write_result(reflect_last_uuid7());
