-- The lessons after :last_seq, as `reflect import --dry-run` shows them beside its :counts.
SELECT json_set(:counts, '$.new', json_group_array(json_object('lesson', lesson,
    'task', task_description, 'cues', json((
        SELECT json_group_array(trim(kind || ' ' || value)) FROM lesson_cues
        WHERE lesson_id = id AND is_set AND kind IN ('files', 'guard', 'always'))))))
FROM (SELECT * FROM reflections WHERE seq > :last_seq ORDER BY seq);
