-- reflect_prepare_settled(id): what follows from a lesson's edits, signals, cues and successors. One row for
-- the lesson, and one for the last of its successors, which answers the errors of the whole line.
WITH RECURSIVE
later (id, superseded_by) AS (
    SELECT id, superseded_by FROM reflections WHERE id = ?1
    UNION
    SELECT r.id, r.superseded_by FROM later CROSS JOIN reflections r ON r.id = later.superseded_by),
line (id, depth) AS MATERIALIZED (
    SELECT id, 0 FROM later
    WHERE NOT EXISTS (SELECT 1 FROM reflections WHERE id = later.superseded_by)
    UNION ALL
    SELECT r.id, depth + 1 FROM line CROSS JOIN reflections r ON r.superseded_by = line.id),
-- Errors are reduced to what names them, so that no odd one from 0.1 is refused.
reported AS (
    SELECT depth, fingerprint, pattern_id, message, severity,
        row_number() OVER (ORDER BY s.id, e.rowid) AS place,
        min(severity) OVER (PARTITION BY line.id) AS worst_severity
    FROM line CROSS JOIN eval_signals s ON s.reflection_id = line.id
    CROSS JOIN reflect_errors(json_object('evaluator', s.evaluator, 'passed', s.passed, 'errors', (
        SELECT json_group_array(json_object('message', value ->> 'message',
            'code', value ->> 'code', 'test', value ->> 'test', 'severity', value ->> 'severity',
            'pattern_id', value ->> 'pattern_id', 'fingerprint', value ->> 'fingerprint'))
        FROM json_each(s.errors_json)
        WHERE iif(type = 'object', json_type(value, '$.message'), '') = 'text'))) e),
-- For each error the newest lesson decides, and there an unlinking (no message) beats a signal.
-- Links that have no signal, as from an older kind of fingerprint, come last.
claims (rank, fingerprint, pattern_id, message) AS MATERIALIZED (
    SELECT depth * 1e6, value, NULL, NULL
    FROM line CROSS JOIN lesson_cues ON lesson_id = id AND kind = 'error' AND NOT is_set
    UNION ALL
    SELECT depth * 1e6 + place, fingerprint, pattern_id, message
    FROM reported WHERE severity = worst_severity
    UNION ALL
    SELECT 1e15 + e.id, fingerprint, pattern_id, message
    FROM line CROSS JOIN lesson_errors e ON lesson_id = line.id WHERE fingerprint <> ''),
links AS MATERIALIZED (
    SELECT min(rank), fingerprint, pattern_id, message FROM claims GROUP BY fingerprint
    HAVING message NOTNULL
    UNION ALL
    SELECT 1e16, '', pattern_id, '' FROM line CROSS JOIN reflections r USING (id)
    WHERE depth = 0 AND pattern_id NOTNULL
        AND NOT EXISTS (SELECT 1 FROM claims WHERE pattern_id = r.pattern_id)
    ORDER BY 1),
edited AS MATERIALIZED (
    SELECT r.*, id IN (SELECT id FROM line WHERE depth = 0) AS is_last, (
        SELECT json_group_object(field, value) FROM (
            SELECT field, value, max(edited_at || ' ' || value) FROM lesson_edits
            WHERE lesson_id = r.id GROUP BY field)) AS edits
    FROM reflections r WHERE id IN (SELECT ?1 UNION SELECT id FROM line WHERE depth = 0)),
texts AS (
    SELECT edited.*, coalesce(edits ->> 'task', task_description) AS new_task,
        coalesce(edits ->> 'critique', critique) AS new_critique,
        coalesce(edits ->> 'lesson', lesson) AS new_lesson,
        coalesce(edits ->> 'tags', tags) AS new_tags
    FROM edited)
SELECT id, new_task, new_critique, new_lesson, coalesce(edits ->> 'outcome', outcome), new_tags,
    reflect_terms(
        printf('%s %s',
            (SELECT group_concat(task || ' ' || critique || ' ' || lesson, ' ')
                FROM merged_writes WHERE lesson_id = texts.id),
            (SELECT group_concat(message, ' ') FROM (SELECT message FROM links LIMIT 3)
                WHERE is_last)),
        reflect_terms(printf('%s %s %s %s', new_task, new_critique, new_lesson, new_tags))),
    reflect_wording_key(new_lesson),
    -- NULL keeps the vector. An empty one drops it, to be made later.
    CASE WHEN (new_task, new_critique, new_lesson, new_tags)
            <> (task_description, critique, lesson, tags)
        AND EXISTS (SELECT 1 FROM lesson_vectors WHERE lesson_seq = seq)
    THEN reflect_lesson_vector(new_task, new_critique, new_lesson, new_tags) END,
    (SELECT json_group_array(id) FROM line WHERE is_last),
    (SELECT json_group_array(json_array(fingerprint, pattern_id, message)) FROM links WHERE is_last),
    CASE WHEN EXISTS (
        SELECT 1 FROM lesson_cues WHERE lesson_id = texts.id AND kind = 'guard' AND is_set)
    THEN reflect_mark_guarded() END
FROM texts
