-- The lessons whose ids are in the array :ids, in its order.
SELECT json_object(
    'id', r.id, 'task', task_description, 'critique', critique, 'lesson', lesson,
    'outcome', outcome, 'tags', json(tags), 'pattern_id', pattern_id, 'confidence', confidence,
    'validation_count', validation_count, 'contradiction_count', contradiction_count,
    'project', project, 'created_at', created_at, 'last_recalled', last_recalled,
    'superseded_by', superseded_by)
FROM json_each(:ids) CROSS JOIN reflections r ON r.id = value;
