SELECT iif(trim(:error) <> '', reflect_report('auto', :error, 1), NULL) AS report;

-- Lessons written for the error come first, then those whose words fit the task or the error.
WITH found AS MATERIALIZED (
    SELECT id, score, is_other_project, has_tags, min(place) FROM (
        SELECT id, score, is_other_project, has_tags, rowid - 1e6 AS place
        FROM reflect_known_lessons(:report, :tags, :limit, :scope)
        UNION ALL
        SELECT id, score, is_other_project, has_tags,
            4 * (NOT has_tags) + 2 * is_other_project - score + rowid / 1e9
        FROM reflect_recall(:task, :tags, :limit, :scope)
        UNION ALL
        SELECT id, score, is_other_project, has_tags,
            4 * (NOT has_tags) + 2 * is_other_project - score + rowid / 1e9
        FROM reflect_recall(:error, :tags, :limit, :scope))
    GROUP BY id ORDER BY 5 LIMIT coalesce(:limit, reflect_default_limit()))
SELECT json_group_array(json_object(
        'reflection', json_object(
            'id', r.id, 'task_description', task_description, 'critique', critique,
            'lesson', lesson, 'outcome', outcome, 'pattern_id', pattern_id, 'tags', json(tags),
            'confidence', confidence, 'validation_count', validation_count,
            'contradiction_count', contradiction_count, 'created_at', created_at,
            'last_recalled', last_recalled, 'project', project,
            'is_other_project', json(iif(is_other_project, 'true', 'false')),
            'draft', iif(:full, draft, ''),
            'error_signals', json(iif(:full, (SELECT signals FROM all_lessons WHERE id = r.id), '[]'))),
        'relevance_score', score)) AS reflections,
    json_group_array(r.id) AS ids,
    count(*) > 0 AS needs_afterwards,
    min(has_tags) AS has_tags
FROM found CROSS JOIN reflections r ON r.id = found.id;

-- A recurring pattern bears on the task when a lesson found or the error is a case of it, when the
-- task has half the words of its name, or when a tag is its language or on one of its lessons.
SELECT json_group_array(id) AS watched FROM (
    SELECT id, occurrences, CASE
        WHEN id IN (
            SELECT pattern_id FROM json_each(:ids) CROSS JOIN lesson_errors ON lesson_id = value
            UNION ALL SELECT pattern_id FROM reflect_errors(:report)) THEN 1
        WHEN reflect_overlap(replace(substr(id, instr(id, '-')), 'error', ''), :task) >= 0.5 THEN 2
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
    ORDER BY closeness, occurrences DESC LIMIT 5);

SELECT json_object(
    'reflections', json(:reflections),
    'patterns_to_watch', (
        SELECT json_group_array(json((SELECT object FROM pattern_objects WHERE id = value)))
        FROM json_each(:watched)),
    'note', nullif(trim(
        iif(:has_tags = 0, 'No relevant lesson has all the tags, so these have some or none. ', '')
        || coalesce('Searched by keyword only, as the semantic model cannot be used: '
            || reflect_semantic_fault(), '')), '')
) AS result;
