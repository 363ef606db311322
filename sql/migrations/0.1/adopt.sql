-- Completes the rows that a 0.1 server wrote, before the migration or after it. They have no
-- wording_key. Their size is not checked and they are never merged: every one must survive.

-- The views need JSON arrays here. Anything else, put in by hand, becomes the one item.
UPDATE eval_signals SET errors_json = json_array(
    json_object('message', CAST(errors_json AS TEXT), 'severity', 'error'))
WHERE reflection_id IN (SELECT id FROM reflections WHERE wording_key IS NULL)
    AND iif(typeof(errors_json) = 'text' AND json_valid(errors_json), json_type(errors_json), '')
        <> 'array';

UPDATE reflections SET tags = iif(trim(tags) = '', '[]', json_array(CAST(tags AS TEXT)))
WHERE wording_key IS NULL
    AND iif(typeof(tags) = 'text' AND json_valid(tags), json_type(tags), '') <> 'array';

-- Each error is read alone and reduced to what names it, so that no odd or huge one is refused.
INSERT INTO lesson_errors (lesson_id, fingerprint, pattern_id, message)
SELECT r.id, e.fingerprint, e.pattern_id, e.message
FROM reflections r CROSS JOIN eval_signals s ON s.reflection_id = r.id
CROSS JOIN json_each(s.errors_json) item
CROSS JOIN reflect_errors(json_object(
    'evaluator', substr(CAST(s.evaluator AS TEXT), 1, 200),
    'errors', json_array(json_object(
        'message', substr(item.value ->> 'message', 1, 32768),
        'code', substr(item.value ->> 'code', 1, 200))))) e
WHERE r.wording_key IS NULL AND NOT s.passed AND item.key < 100
    AND iif(item.type = 'object', json_type(item.value, '$.message'), '') = 'text'
ON CONFLICT DO NOTHING;

UPDATE reflections SET pattern_id = reflect_sanitize(pattern_id)
WHERE wording_key IS NULL AND pattern_id IS NOT NULL;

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

-- A key of 0 marks the rows that lose a secret, whose words the index would keep until rebuilt.
UPDATE reflections SET wording_key = 0
WHERE wording_key IS NULL AND task_description || ' ' || critique || ' ' || lesson || ' ' || tags
    <> reflect_sanitize(task_description) || ' ' || reflect_sanitize(critique) || ' '
        || reflect_sanitize(lesson) || ' ' || reflect_sanitize_json(tags);

UPDATE reflections SET
    task_description = reflect_sanitize(task_description),
    critique = reflect_sanitize(critique),
    lesson = reflect_sanitize(lesson),
    tags = reflect_sanitize_json(tags)
WHERE wording_key = 0;

INSERT INTO reflections_fts (reflections_fts)
SELECT 'rebuild' WHERE EXISTS (SELECT 1 FROM reflections WHERE wording_key = 0);

UPDATE reflections SET
    draft = reflect_sanitize(draft),
    wording_key = reflect_wording_key(lesson),
    terms = reflect_terms(task_description || ' ' || critique || ' ' || lesson || ' ' || tags)
WHERE wording_key IS NULL OR wording_key = 0;
