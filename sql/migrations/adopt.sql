-- Completes the rows that a 0.1 server wrote, before the migration or after it. They have no
-- wording_key. Their size is not checked and they are never merged: every one must survive.

INSERT INTO lesson_errors (lesson_id, fingerprint, pattern_id, message)
SELECT l.id, e.fingerprint, e.pattern_id, e.message
FROM reflections r CROSS JOIN all_lessons l ON l.id = r.id CROSS JOIN reflect_errors(l.signals) e
WHERE r.wording_key IS NULL
ON CONFLICT DO NOTHING;

INSERT INTO lesson_errors (lesson_id, fingerprint, pattern_id, message)
SELECT id, '', pattern_id, '' FROM reflections r
WHERE wording_key IS NULL AND pattern_id IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM lesson_errors WHERE lesson_id = r.id AND +pattern_id = r.pattern_id)
ON CONFLICT DO NOTHING;

-- 0.1 has counted these in error_patterns, but kept no dates.
INSERT INTO pattern_occurrences (pattern_id, event, created_at)
SELECT pattern_id, id, strftime('%Y-%m-%dT%H:%M:%fZ', created_at) FROM reflections
WHERE wording_key IS NULL AND pattern_id IS NOT NULL AND julianday(created_at) IS NOT NULL;

-- Totals become ballots. The trigger on ballots adds them to the totals, so they are then recounted.
INSERT INTO ballots (id, lesson_id, helpful, source, weight, created_at)
SELECT id || ':' || helpful, id, helpful, 'explicit',
    iif(helpful, validation_count, contradiction_count) AS weight, created_at
FROM reflections, (SELECT 0 AS helpful UNION ALL SELECT 1)
WHERE wording_key IS NULL AND weight > 0
    AND NOT EXISTS (SELECT 1 FROM ballots WHERE lesson_id = reflections.id);

UPDATE reflections SET (validation_count, contradiction_count, confidence) = (
    SELECT total(weight * helpful), total(weight * (1 - helpful)),
        (total(weight * helpful) + 1) / (total(weight) + 2)
    FROM ballots WHERE lesson_id = reflections.id)
WHERE wording_key IS NULL;

UPDATE eval_signals SET
    evaluator = reflect_sanitize(evaluator),
    summary = reflect_sanitize(summary),
    errors_json = reflect_sanitize_json(errors_json)
WHERE reflection_id IN (SELECT id FROM reflections WHERE wording_key IS NULL);

UPDATE reflections SET
    task_description = reflect_sanitize(task_description),
    critique = reflect_sanitize(critique),
    lesson = reflect_sanitize(lesson),
    draft = reflect_sanitize(draft),
    tags = reflect_sanitize_json(tags)
WHERE wording_key IS NULL;

UPDATE reflections SET
    wording_key = reflect_wording_key(lesson),
    terms = reflect_terms(task_description || ' ' || critique || ' ' || lesson || ' ' || tags)
WHERE wording_key IS NULL;
