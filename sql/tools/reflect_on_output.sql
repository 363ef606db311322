-- Without signals, the lesson is about a fresh incident that it shares words with, or that is
-- expected to get one: a lesson was just invited, or it is the one error that a hook just saw.
WITH fresh AS MATERIALIZED (
    SELECT id, signals, active_at,
        reflect_overlap(
            message || ' ' || coalesce(test, ''),
            :task || ' ' || :critique || ' ' || :lesson) AS overlap,
        julianday(invited_at) > julianday('now', '-1 hour') AS is_invited,
        julianday(active_at) > julianday('now', '-10 minutes') AS is_recent
    FROM unreflected_incidents
    WHERE coalesce(:signals, '[]') = '[]' AND checkout IS reflect_checkout()
        AND active_at > strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-1 day')
    ORDER BY active_at DESC LIMIT 200),
incident AS (SELECT signals FROM (
    SELECT *, (is_invited OR is_recent AND (SELECT sum(is_recent) FROM fresh) = 1 AND EXISTS (
        SELECT 1 FROM incidents i JOIN run_log r ON r.id = first_run
        WHERE i.id = fresh.id AND conversation IS NOT NULL)) IS TRUE AS is_expected
    FROM fresh)
WHERE is_expected OR overlap >= 0.2
ORDER BY overlap + 0.3 * is_expected DESC, active_at DESC LIMIT 1)
INSERT INTO lessons (id, task, critique, lesson, outcome, tags, draft, signals, supersedes)
VALUES (reflect_uuid7(), :task, :critique, :lesson, :outcome, :tags, :draft,
    coalesce((SELECT signals FROM incident), :signals), :supersedes);

-- A duplicate may have been written for another pattern than the lesson that it joined.
SELECT json_object(
    'reflection_id', lesson_id,
    'pattern_id', p.id,
    'pattern_occurrences', coalesce(p.occurrences, 0),
    'is_duplicate', json(iif(is_duplicate, 'true', 'false')),
    'confidence', confidence,
    'similar', json(coalesce(
        (SELECT lessons FROM similar_lessons WHERE write_id = reflect_last_uuid7()), '[]'))
) AS result
FROM lesson_writes JOIN reflections r ON r.id = lesson_id
LEFT JOIN error_patterns p ON p.id = coalesce(
    iif(is_duplicate,
        (SELECT pattern_id FROM reflect_errors(:signals) WHERE pattern_id IS NOT NULL
            UNION ALL
            SELECT pattern_id FROM (
                SELECT pattern_id FROM incidents i WHERE i.lesson_id = r.id ORDER BY last_seen DESC)
            WHERE coalesce(:signals, '[]') = '[]'), NULL),
    r.pattern_id)
WHERE write_id = reflect_last_uuid7();
