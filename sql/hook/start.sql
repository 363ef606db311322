-- The project's three most recurrent mistakes with their best lessons, in under 1,000 characters.
-- A mistake is a pattern that is not broad, one error, or a lesson that was written again. Only
-- recent history is read, so that a large store takes no longer.
WITH recurring_patterns AS MATERIALIZED (
    SELECT id, (
        SELECT count(DISTINCT event) FROM (
            SELECT event, project FROM pattern_occurrences WHERE pattern_id = p.id
            ORDER BY created_at DESC LIMIT 500)
        WHERE :is_at_home OR coalesce(project = reflect_project(), 1)) AS times
    FROM (
        SELECT id FROM error_patterns
        WHERE occurrences > 1
            AND EXISTS (SELECT 1 FROM lesson_errors WHERE pattern_id = error_patterns.id)
        ORDER BY occurrences DESC LIMIT 50) p
    WHERE NOT EXISTS (SELECT 1 FROM reflect_rules(p.id) WHERE is_broad)),
recurring_errors AS MATERIALIZED (
    SELECT fingerprint, count(*) AS times
    FROM (SELECT fingerprint, project FROM incidents ORDER BY id DESC LIMIT 2000)
    WHERE :is_at_home OR coalesce(project = reflect_project(), 1)
    GROUP BY 1 HAVING times > 1),
links (mistake, times, lesson_id) AS (
    SELECT p.id, times, lesson_id FROM recurring_patterns p
    CROSS JOIN lesson_errors e ON e.id IN (
        SELECT id FROM lesson_errors WHERE pattern_id = p.id ORDER BY id DESC LIMIT 100)
    WHERE times > 1
    UNION ALL
    SELECT coalesce(
            (SELECT id FROM recurring_patterns WHERE id = pattern_id AND times > 1), e.message),
        times, lesson_id
    FROM recurring_errors CROSS JOIN lesson_errors e USING (fingerprint)
    UNION ALL
    SELECT coalesce(pattern_id, task_description), merge_count + 1, id FROM reflections
    WHERE merge_count > 0
        AND id IN (SELECT lesson_id FROM merged_writes ORDER BY rowid DESC LIMIT 500)),
ranked AS (
    SELECT mistake, r.id, lesson, confidence, max(times) OVER (PARTITION BY mistake) AS times,
        row_number() OVER (PARTITION BY mistake ORDER BY confidence DESC, times DESC, seq DESC)
            AS place
    FROM links CROSS JOIN reflections r ON r.id = lesson_id
    WHERE superseded_by ISNULL AND confidence > 0.3
        AND (:is_at_home OR coalesce(project = reflect_project(), 1)))
SELECT 'Mistakes that have recurred in this project, with the lessons recorded for them:'
    || char(10)
    || group_concat(iif(length(line) > 290, substr(line, 1, 287) || '...', line), char(10))
    AS result
FROM (
    SELECT replace(printf('%!.50s, %d times (id %s, confidence %.2f): %s',
        mistake, max(times), id, confidence, lesson), char(10), ' ') AS line
    FROM ranked WHERE place = 1
    GROUP BY id ORDER BY max(times) DESC, confidence DESC, id LIMIT 3);
