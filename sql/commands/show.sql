SELECT reflect_fail('the lesson has just been forgotten')
WHERE NOT EXISTS (SELECT 1 FROM reflections WHERE id = :reflection_id);

SELECT json_object(
    'id', id, 'task', task, 'critique', critique, 'lesson', lesson, 'outcome', outcome,
    'tags', reflect_tags(tags), 'pattern_id', pattern_id, 'confidence', confidence,
    'validation_count', validation_count, 'contradiction_count', contradiction_count,
    'project', project, 'created_at', created_at, 'last_recalled', last_recalled,
    'supersedes', supersedes, 'superseded_by', superseded_by, 'draft', draft,
    'signals', json(signals), 'author', author,
    'missing_path', (SELECT missing_path FROM stale_lessons WHERE id = :reflection_id),
    'cues', (
        SELECT json_group_array(json_object('kind', kind, 'value', value))
        FROM cues WHERE lesson_id = :reflection_id),
    'merged', (
        SELECT json_group_array(json_object('task', task, 'critique', critique, 'lesson', lesson,
            'created_at', created_at))
        FROM merged_writes WHERE lesson_id = :reflection_id),
    'effect', (
        SELECT json_object('errors_before', errors_before, 'errors_after', errors_after,
            'times_shown', times_shown, 'explicit_up', explicit_up, 'explicit_down', explicit_down,
            'automatic_up', automatic_up, 'automatic_down', automatic_down)
        FROM lesson_effect WHERE id = :reflection_id)
) AS result
FROM all_lessons WHERE id = :reflection_id;
