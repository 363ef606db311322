WITH report (json) AS MATERIALIZED (
    SELECT reflect_report('auto', :error, 1) WHERE trim(:error) <> ''),

-- Lessons written for the error come first, then those whose words fit the task or the error.
candidates (id, score, is_other_project, has_tags, missing_path, place) AS (
    SELECT id, score, is_other_project, has_tags, missing_path, k.rowid
    FROM report, reflect_known_lessons(report.json, :tags, :limit, :scope) k
    UNION ALL
    SELECT id, score, is_other_project, has_tags, missing_path,
        iif(trim(:error) <> '', NULL, rowid)
    FROM reflect_recall(:task, :tags, :limit, :scope)
    UNION ALL
    -- Any two errors share some words, so a weak match needs evidence in the lesson's own text. A
    -- lesson that quotes the same message with another name is left out.
    SELECT id, score, is_other_project, has_tags, missing_path, NULL
    FROM reflect_recall(:error, :tags, :limit, :scope)
    WHERE trim(:error) <> '' AND (score >= 0.6 OR is_clear AND reflect_evidence(:error, lesson) > 0)
        AND NOT EXISTS (
            SELECT 1 FROM (SELECT message FROM report, reflect_errors(report.json) LIMIT 5)
            WHERE reflect_evidence(message, lesson) < 0)),
found AS MATERIALIZED (
    SELECT id, max(score) AS score, is_other_project, has_tags, missing_path
    FROM candidates GROUP BY id
    ORDER BY min(place) NULLS LAST, has_tags DESC, is_other_project, max(score) DESC
    LIMIT coalesce(:limit, reflect_default_limit())),

-- A recurring pattern bears on the task when a lesson found or the error is a case of it, when the
-- task has half the words of its name, or when a tag is its language or on one of its lessons.
watched AS (
    SELECT id, occurrences, CASE
        WHEN id IN (
            SELECT pattern_id FROM found CROSS JOIN lesson_errors ON lesson_id = found.id
            UNION ALL SELECT pattern_id FROM report, reflect_errors(report.json)) THEN 1
        WHEN reflect_overlap(substr(id, instr(id, '-')), :task) >= 0.5 THEN 2
        WHEN EXISTS (
            SELECT 1 FROM json_each(:tags) tag
            WHERE instr(p.id, lower(tag.value) || '-') = 1 OR EXISTS (
                SELECT 1 FROM (
                    SELECT lesson_id FROM lesson_errors WHERE pattern_id = p.id
                    ORDER BY id DESC LIMIT 10)
                CROSS JOIN reflections r ON r.id = lesson_id
                WHERE instr(lower(tags), lower(json_quote(tag.value))))) THEN 3
        END AS closeness
    FROM error_patterns p WHERE occurrences >= 2 AND closeness
        AND (:scope IS NOT 'project' OR EXISTS (
            SELECT 1 FROM pattern_occurrences
            WHERE pattern_id = p.id AND coalesce(project = reflect_project(), true)))
    ORDER BY closeness, occurrences DESC LIMIT 5)

SELECT json_remove(json_object(
    'reflections', json_group_array(json_object(
        'reflection', json((
            SELECT json_patch(json_object(
                    'id', id, 'task_description', task_description, 'critique', critique,
                    'lesson', lesson, 'outcome', outcome, 'pattern_id', pattern_id,
                    'tags', reflect_tags(tags), 'confidence', confidence,
                    'validation_count', validation_count,
                    'contradiction_count', contradiction_count, 'created_at', created_at,
                    'last_recalled', last_recalled, 'project', project,
                    'is_other_project', json(iif(is_other_project, 'true', 'false')),
                    'draft', iif(:full, draft, ''),
                    'error_signals', json(coalesce(
                        (SELECT signals FROM all_lessons WHERE :full AND id = found.id), '[]'))),
                json_object('is_personal', json(is_personal),
                    'stale', missing_path || ' no longer exists'))
            FROM (
                SELECT id, task_description, critique, lesson, outcome, pattern_id, tags, confidence,
                    validation_count, contradiction_count, created_at, last_recalled, project, draft,
                    NULL AS is_personal
                FROM reflections WHERE id = found.id
                UNION ALL
                SELECT id, task_description, critique, lesson, outcome, pattern_id, tags, confidence,
                    validation_count, contradiction_count, created_at, last_recalled, project, '',
                    'true'
                FROM reflect_personal_lessons WHERE id = found.id))),
        'relevance_score', score)),
    'remedies', json((
        SELECT json_group_array(json_object('id', id, 'error', error, 'command', command,
            'fix', fix || caveat, 'times_worked', times_worked, 'times_failed', times_failed))
        FROM report, reflect_known_remedies(report.json))),
    'patterns_to_watch', json((
        SELECT json_group_array(json((SELECT object FROM pattern_objects WHERE id = watched.id)))
        FROM watched)),
    'note', nullif(trim(
        iif(min(has_tags) = 0, 'No relevant lesson has all the tags, so these have some or none. ', '')
        || coalesce('Searched by keyword only, as the semantic model cannot be used: '
            || reflect_semantic_fault(), '')), '')
), iif(trim(:error) <> '', '$.nothing', '$.remedies')) AS result
FROM found;
