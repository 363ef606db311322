-- The lessons whose ids are in the array :ids, in its order.
SELECT (
    SELECT json_object(
        'id', id, 'task', task_description, 'critique', critique, 'lesson', lesson,
        'outcome', outcome, 'tags', reflect_tags(tags), 'pattern_id', pattern_id,
        'confidence', confidence, 'validation_count', validation_count,
        'contradiction_count', contradiction_count, 'project', project, 'created_at', created_at,
        'last_recalled', last_recalled, 'superseded_by', superseded_by,
        'is_personal', json(is_personal),
        'missing_path', (SELECT missing_path FROM stale_lessons WHERE id = wanted.value))
    FROM (
        SELECT id, task_description, critique, lesson, outcome, tags, pattern_id, confidence,
            validation_count, contradiction_count, project, created_at, last_recalled,
            superseded_by, 'false' AS is_personal
        FROM reflections WHERE id = wanted.value
        UNION ALL
        SELECT id, task_description, critique, lesson, outcome, tags, pattern_id, confidence,
            validation_count, contradiction_count, project, created_at, last_recalled,
            superseded_by, 'true'
        FROM reflect_personal_lessons WHERE id = wanted.value)) AS lesson
FROM json_each(:ids) wanted WHERE lesson NOTNULL;
