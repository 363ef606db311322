-- A store's rows in the form in which they are shared: without what varies from one machine or one
-- version of reflect to the next. An import compares with the same form.

CREATE TEMP VIEW shared_signals AS
SELECT reflection_id AS lesson_id, evaluator,
    CASE WHEN undecided THEN 'null' WHEN passed THEN 'true' ELSE 'false' END AS passed,
    shared_text(summary, project, reflect_project(), reflect_checkout()) AS summary,
    shared_errors(errors_json, project, reflect_project(), reflect_checkout()) AS errors
FROM eval_signals JOIN reflections r ON r.id = reflection_id;

-- The totals of a row from 0.1 get the ids that migrating it would give them.
CREATE TEMP VIEW shared_ballots AS
SELECT id, lesson_id, helpful, source, weight, strftime('%Y-%m-%dT%H:%M:%fZ', created_at) AS cast_at
FROM ballots
UNION ALL
SELECT id || ':' || helpful, id, helpful, 'explicit',
    iif(helpful, validation_count, contradiction_count) AS weight,
    strftime('%Y-%m-%dT%H:%M:%fZ', created_at)
FROM reflections, (SELECT 0 AS helpful UNION ALL SELECT 1)
WHERE wording_key IS NULL AND weight > 0 AND id NOT IN (SELECT lesson_id FROM ballots);

-- Every line starts with its version, its lesson and its kind, so sorting the bytes groups them.
CREATE TEMP VIEW shared_lines (lesson_id, line) AS
SELECT id, json_object('reflect', 1, 'id', id, 'kind', 'lesson', 'lesson', lesson,
    'task', task_description, 'critique', critique, 'outcome', outcome,
    'tags', json(shared_tags(tags)), 'pattern_id', nullif(pattern_id, ''),
    'created_at', coalesce(strftime('%Y-%m-%dT%H:%M:%fZ', created_at), '1970-01-01T00:00:00.000Z'))
FROM reflections
UNION ALL
SELECT id, json_object('reflect', 1, 'id', id, 'kind', 'original_draft', 'draft', draft)
FROM reflections WHERE draft <> ''
UNION ALL
SELECT lesson_id, json_object('reflect', 1, 'id', lesson_id, 'kind', 'signal',
    'evaluator', evaluator, 'passed', json(passed), 'summary', summary, 'errors', json(errors))
FROM shared_signals
UNION ALL
SELECT id, json_object('reflect', 1, 'id', id, 'kind', 'superseded', 'by', superseded_by)
FROM (
    SELECT id, superseded_by FROM reflections WHERE superseded_by IS NOT NULL
    UNION SELECT lesson_id, successor_id FROM supersessions)
UNION ALL
SELECT lesson_id, json_object('reflect', 1, 'id', lesson_id, 'kind', 'vote',
    'created_at', coalesce(cast_at, '1970-01-01T00:00:00.000Z'), 'vote_id', id,
    'helpful', json(iif(helpful, 'true', 'false')), 'source', source, 'weight', weight)
FROM shared_ballots
UNION ALL
SELECT lesson_id, json_object('reflect', 1, 'id', lesson_id, 'kind', 'wording',
    'created_at', created_at, 'write_id', id, 'lesson', lesson, 'task', task, 'critique', critique)
FROM merged_writes
WHERE id <> lesson_id || '@' || shared_hash(project); -- see merge/lessons.sql
