-- The lines of an export: of this project or of :all_projects, and only about the JSON array :ids
-- unless that is NULL. reflect_fact redacts again, since the rules may have grown since a write.
WITH named (id) AS MATERIALIZED (
    SELECT value FROM json_each(:ids)
    UNION ALL SELECT id FROM reflections WHERE :ids IS NULL
    UNION ALL SELECT id FROM remedy_log WHERE :ids IS NULL
    UNION ALL SELECT DISTINCT lesson_id FROM loose_facts
    WHERE :ids IS NULL AND lesson_id NOT IN (SELECT id FROM reflections)),
chosen AS NOT MATERIALIZED (
    SELECT r.* FROM named CROSS JOIN reflections r USING (id)
    WHERE :all_projects OR reflect_is_ours(project, at_home) OR EXISTS (
        SELECT 1 FROM merged_writes m WHERE lesson_id = r.id AND m.project = reflect_project())),
ours AS MATERIALIZED (SELECT id, project FROM chosen),
-- An edited lesson's line keeps its first text, so that the line never changes.
originals AS NOT MATERIALIZED (SELECT lesson_id, field, value FROM lesson_edits WHERE edited_at = ''),
facts (fact, project) AS (
    SELECT json_object('id', id, 'kind', 'lesson',
        'lesson', coalesce(
            (SELECT value FROM originals WHERE lesson_id = id AND field = 'lesson'), lesson),
        'task', coalesce(
            (SELECT value FROM originals WHERE lesson_id = id AND field = 'task'), task_description),
        'critique', coalesce(
            (SELECT value FROM originals WHERE lesson_id = id AND field = 'critique'), critique),
        'outcome', coalesce(
            (SELECT value FROM originals WHERE lesson_id = id AND field = 'outcome'), outcome),
        'tags', json(reflect_tags(coalesce(
            (SELECT value FROM originals WHERE lesson_id = id AND field = 'tags'), tags))),
        'pattern_id', pattern_id, 'created_at',
        coalesce(strftime('%Y-%m-%dT%H:%M:%fZ', created_at), '1970-01-01T00:00:00.000Z')), project
    FROM chosen
    UNION ALL
    SELECT json_object('id', id, 'kind', 'original_draft', 'draft', draft), project
    FROM chosen WHERE draft <> ''
    UNION ALL
    SELECT json_object('id', id, 'kind', 'author', 'name', author), project
    FROM chosen WHERE trim(author) <> ''
    UNION ALL
    SELECT json_object('id', ours.id, 'kind', 'signal', 'evaluator', evaluator,
        'passed', iif(undecided, NULL, passed), 'summary', summary,
        'errors', json(iif(json_valid(errors_json), errors_json, '[]'))), project
    FROM ours CROSS JOIN eval_signals ON reflection_id = ours.id
    UNION ALL
    SELECT json_object('id', id, 'kind', iif(successor = 'retired', 'retired', 'superseded'),
        'by', successor), NULL
    FROM (
        SELECT id, superseded_by AS successor FROM chosen
        WHERE superseded_by IS NOT NULL AND id NOT IN outranked
        UNION ALL SELECT id, successor_id FROM ours CROSS JOIN supersessions ON lesson_id = id)
    UNION ALL
    SELECT json_object('id', lesson_id, 'kind', 'vote', 'vote_id', id, 'helpful', helpful,
        'source', source, 'weight', weight, 'created_at',
        coalesce(strftime('%Y-%m-%dT%H:%M:%fZ', created_at), '1970-01-01T00:00:00.000Z')), NULL
    FROM (
        SELECT b.id, lesson_id, helpful, source, weight, created_at
        FROM ours CROSS JOIN ballots b ON lesson_id = ours.id
        UNION ALL
        -- The totals of a row from 0.1 get the ids that migrating it would give them.
        SELECT id || ':' || helpful, id, helpful, 'explicit',
            iif(helpful, validation_count, contradiction_count) AS weight, created_at
        FROM chosen CROSS JOIN (SELECT 0 AS helpful UNION ALL SELECT 1)
        WHERE wording_key IS NULL AND weight > 0 AND id NOT IN (SELECT lesson_id FROM ballots))
    UNION ALL
    SELECT json_object('id', lesson_id, 'kind', 'wording', 'created_at', created_at,
        'write_id', m.id, 'lesson', lesson, 'task', task, 'critique', critique), NULL
    FROM ours CROSS JOIN merged_writes m ON lesson_id = ours.id
    WHERE m.id IS NOT lesson_id || '@' || reflect_digest(m.project) -- see merge/1-choose.sql
    UNION ALL
    SELECT json_object('id', id, 'kind', 'edit', 'created_at', edited_at, 'field', field,
        'value', iif(field = 'tags', json(reflect_tags(value)), value)), NULL
    FROM ours CROSS JOIN lesson_edits ON lesson_id = id WHERE edited_at <> ''
    UNION ALL
    SELECT json_object('id', id, 'kind', 'cue', 'created_at', changed_at, 'cue', kind,
        'value', value, 'is_set', is_set), NULL
    FROM ours CROSS JOIN lesson_cues ON lesson_id = id
    UNION ALL
    SELECT json_object('id', id, 'kind', 'remedy', 'fingerprint', fingerprint, 'error', error,
        'command', command, 'fix', fix, 'error_fingerprint', error_fingerprint,
        'is_general', is_general, 'times_worked', times_worked, 'times_failed', times_failed,
        'last_seen', strftime('%Y-%m-%dT%H:%M:%fZ', last_seen)), project
    FROM named CROSS JOIN remedy_log USING (id)
    WHERE reflect_shares_remedies() AND (:all_projects OR reflect_is_ours(project, false))
    UNION ALL
    SELECT line, NULL FROM named CROSS JOIN loose_facts ON lesson_id = id
    WHERE :all_projects OR reflect_is_ours(project, at_home))
SELECT DISTINCT reflect_fact(fact, project) FROM facts ORDER BY 1;
