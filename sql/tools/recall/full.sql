SELECT json_group_array(json_set(value,
    '$.reflection.draft', draft, '$.reflection.error_signals', json(signals))) AS reflections
FROM json_each(:reflections) CROSS JOIN all_lessons l ON l.id = value ->> '$.reflection.id';
