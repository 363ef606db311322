-- Compiling SQL is a good part of the first answer's time, so work that is not always needed is in
-- the files of recall/.
SELECT json_group_array(json_array(id, score, is_other_project, has_tags)) AS found,
    iif(trim(:error) <> '', 'sql/tools/recall/by_error.sql', NULL) AS include
FROM reflect_recall(:task, :tags, :limit, :scope);

SELECT json_group_array(json_object(
        'reflection', json_object(
            'id', r.id, 'task_description', task_description, 'critique', critique,
            'lesson', lesson, 'outcome', outcome, 'pattern_id', pattern_id, 'tags', json(tags),
            'confidence', confidence, 'validation_count', validation_count,
            'contradiction_count', contradiction_count, 'created_at', created_at,
            'last_recalled', last_recalled, 'project', project,
            'is_other_project', json(iif(value ->> 2, 'true', 'false')),
            'draft', '', 'error_signals', json('[]')),
        'relevance_score', value ->> 1)) AS reflections,
    json_group_array(r.id) AS ids,
    count(*) > 0 AS needs_afterwards,
    min(value ->> 3) AS has_tags,
    iif(:full, 'sql/tools/recall/full.sql', NULL) AS include
FROM json_each(:found) CROSS JOIN reflections r ON r.id = value ->> 0;

-- A recurring pattern bears on the task when a lesson found or the error is a case of it, when the
-- task has half the words of its name, or when a tag is its language or on one of its lessons.
SELECT json_group_array(id) AS watched, iif(count(*), 'sql/tools/recall/patterns.sql', NULL) AS include
FROM (
    SELECT id, occurrences, CASE
        WHEN id IN (
            SELECT pattern_id FROM json_each(:ids) CROSS JOIN lesson_errors ON lesson_id = value
            UNION ALL SELECT value FROM json_each(:error_patterns)) THEN 1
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
    ORDER BY closeness, occurrences DESC LIMIT 5);

SELECT json_object(
    'reflections', json(:reflections),
    'patterns_to_watch', json(coalesce(:patterns, '[]')),
    'note', nullif(trim(
        iif(:has_tags = 0, 'No relevant lesson has all the tags, so these have some or none. ', '')
        || coalesce('Searched by keyword only, as the semantic model cannot be used: '
            || reflect_semantic_fault(), '')), '')
) AS result;
