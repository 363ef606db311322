-- reflect_given_signals(signals, incident, error [, words]): the signals for a new lesson. They are
-- those given, or an incident's, or an error's. Failing those, they are of the recent incident that
-- the lesson's words are about. Nearness in time alone is no evidence.
WITH fresh AS MATERIALIZED (
    -- Many errors have one code, so it counts only where the message says nothing either way.
    SELECT id, coalesce(nullif(reflect_evidence(message || char(10) || coalesce(test, ''), ?4), 0),
        0.1 * (reflect_evidence(code, ?4) > 1)) - has_lesson AS evidence
    FROM (
        SELECT id, message, test, code, checkout, coalesce(closed_at, last_seen) AS active_at,
            false AS has_lesson
        FROM incidents WHERE lesson_id ISNULL
        UNION ALL
        -- A second lesson for an error must quote it or have a name from it.
        SELECT id, message, test, code, checkout, coalesce(closed_at, last_seen), true FROM incidents
        WHERE id > (SELECT max(id) - 200 FROM incidents) AND lesson_id NOTNULL)
    WHERE ?4 NOTNULL AND coalesce(?1, '[]') = '[]' AND checkout IS reflect_checkout()
        AND active_at > strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-1 day')
    ORDER BY active_at DESC LIMIT 200),
incident AS (
    SELECT json_array(json_object('evaluator', evaluator, 'passed', json('false'), 'errors',
        json_array(json_object('file', file, 'line', line, 'code', code, 'test', test,
            'message', message, 'pattern_id', pattern_id, 'fingerprint', fingerprint)))) AS signals
    FROM incidents
    WHERE id = coalesce(?2, (SELECT id FROM fresh WHERE evidence > 0 ORDER BY evidence DESC, id DESC)))
SELECT CASE
    WHEN ?1 <> '[]' THEN ?1
    WHEN ?2 NOTNULL THEN coalesce((SELECT signals FROM incident), reflect_fail(
        'incident: none has that id; pass the one from the invitation, or pass error instead'))
    WHEN trim(?3) <> '' THEN (SELECT signal FROM reflect_error_signal(?3))
    ELSE (SELECT signals FROM incident) END
