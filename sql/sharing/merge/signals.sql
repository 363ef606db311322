-- Signals, and the errors that bring a lesson back.

INSERT INTO eval_signals (reflection_id, evaluator, passed, undecided, summary, errors_json)
SELECT lesson_id, evaluator, passed = 'true', passed = 'null', summary, errors FROM (
    SELECT * FROM incoming_signals WHERE lesson_id IN (SELECT id FROM reflections)
    EXCEPT
    SELECT lesson_id, evaluator, passed, reflect_sanitize(summary), reflect_sanitize_json(errors)
    FROM shared_signals WHERE lesson_id IN (SELECT lesson_id FROM incoming_signals));

SELECT changes() AS signals;

-- As in a write, warnings count only for a lesson that has no errors.
INSERT INTO lesson_errors (lesson_id, fingerprint, pattern_id, message)
SELECT lesson_id, fingerprint, pattern_id, message FROM incoming_errors
WHERE :signals AND lesson_id IN (SELECT id FROM reflections) AND (severity = 'error'
    OR lesson_id NOT IN (SELECT lesson_id FROM incoming_errors WHERE severity = 'error'))
ON CONFLICT DO NOTHING;

-- The tie to a bare pattern stands in only until an error of that pattern is known.
DELETE FROM lesson_errors
WHERE fingerprint = '' AND lesson_id IN (SELECT id FROM newcomers UNION SELECT id FROM new_patterns)
    AND EXISTS (
        SELECT 1 FROM lesson_errors known
        WHERE known.lesson_id = lesson_errors.lesson_id AND known.fingerprint <> ''
            AND +known.pattern_id = lesson_errors.pattern_id);
