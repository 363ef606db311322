-- An incident is fresh for a day after `active_at`. `signals` is ready for INSERT INTO lessons.
CREATE VIEW unreflected_incidents AS
SELECT id, checkout, fingerprint, pattern_id, file, test, message, opened_at, invited_at,
    coalesce(closed_at, last_seen) AS active_at,
    json_array(json_object('evaluator', evaluator, 'passed', json('false'), 'errors', json_array(
        json_object('file', file, 'line', line, 'code', code, 'test', test, 'message', message,
            'pattern_id', pattern_id, 'fingerprint', fingerprint)))) AS signals
FROM incidents
WHERE lesson_id IS NULL;
