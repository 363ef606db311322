-- A NULL leaves its field as it is. :unlink is NULL, or an array of words that choose the cues to
-- remove, each a kind or part of a value; an empty array chooses all.
SELECT reflect_fail(iif(superseded_by = 'retired', 'that lesson is retired',
    'that lesson was replaced by ' || superseded_by || '; edit that one'))
FROM reflections WHERE id = :reflection_id AND superseded_by NOTNULL;

SELECT reflect_fail(printf('the lesson has no cue ''%s''; see ''reflect show''', word.value))
FROM json_each(:unlink) word WHERE NOT EXISTS (
    SELECT 1 FROM cues c
    WHERE lesson_id = :reflection_id AND (kind = word.value OR instr(c.value, word.value)));

UPDATE lessons SET lesson = coalesce(:lesson, lesson), task = coalesce(:task, task),
    critique = coalesce(:critique, critique), outcome = coalesce(:outcome, outcome),
    tags = coalesce(:tags, tags)
WHERE id = :reflection_id AND coalesce(:lesson, :task, :critique, :outcome, :tags) NOTNULL;

DELETE FROM cues
WHERE lesson_id = :reflection_id
    AND (:unlink = '[]' OR EXISTS (
        SELECT 1 FROM json_each(:unlink) word
        WHERE kind = word.value OR instr(cues.value, word.value)))
    AND NOT EXISTS (
        SELECT 1 FROM json_each(json_object(
            'error', json(:errors), 'files', json(:files), 'guard', json(:guard))) given,
            json_each(given.value) kept
        WHERE given.key = kind AND kept.value = cues.value)
    AND NOT (kind = 'always' AND :always IS 1);

INSERT INTO cues
SELECT :reflection_id, kind, value FROM reflect_given_cues(:errors, :files, :guard, :always)
WHERE value NOTNULL
EXCEPT SELECT * FROM cues WHERE lesson_id = :reflection_id;
