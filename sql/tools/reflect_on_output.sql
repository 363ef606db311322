-- Without signals, the lesson is about a fresh incident: one that it shares words with, or one for
-- which a lesson was just invited.
SELECT signals FROM (
    SELECT signals, active_at,
        reflect_overlap(
            message || ' ' || coalesce(test, ''),
            :task || ' ' || :critique || ' ' || :lesson) AS overlap,
        coalesce(julianday(invited_at) > julianday('now', '-1 hour'), 0) AS is_invited
    FROM unreflected_incidents
    WHERE coalesce(:signals, '[]') = '[]' AND checkout IS reflect_checkout()
        AND active_at > strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-1 day')
    ORDER BY active_at DESC LIMIT 200)
WHERE is_invited OR overlap >= 0.2
ORDER BY overlap + 0.3 * is_invited DESC, active_at DESC LIMIT 1;

SELECT reflect_uuid7() AS write_id;

INSERT INTO lessons (id, task, critique, lesson, outcome, tags, draft, signals, supersedes)
VALUES (:write_id, :task, :critique, :lesson, :outcome, :tags, :draft, :signals, :supersedes);

-- A duplicate may have been written for another pattern than the lesson that it joined.
SELECT json_object(
    'reflection_id', lesson_id,
    'pattern_id', p.id,
    'pattern_occurrences', coalesce(p.occurrences, 0),
    'is_duplicate', json(iif(is_duplicate, 'true', 'false')),
    'confidence', confidence,
    'similar', json(coalesce((SELECT lessons FROM similar_lessons WHERE write_id = :write_id), '[]'))
) AS result
FROM lesson_writes JOIN reflections r ON r.id = lesson_id
LEFT JOIN error_patterns p ON p.id = coalesce(
    iif(is_duplicate,
        (SELECT pattern_id FROM reflect_errors(:signals) WHERE pattern_id IS NOT NULL), NULL),
    r.pattern_id)
WHERE write_id = :write_id;
