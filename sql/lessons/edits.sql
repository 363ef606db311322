-- reflect_prepare_edits(id, task, critique, lesson, outcome, tags): a row for lesson_edits for each field
-- that differs, checked and redacted. It is dated after the edits before it, whatever the clock says.
SELECT r.id, key,
    max(strftime('%Y-%m-%dT%H:%M:%fZ', 'now'), coalesce((
        SELECT strftime('%Y-%m-%dT%H:%M:%fZ', max(edited_at), '+0.001 seconds') FROM lesson_edits
        WHERE lesson_id = r.id AND field = key), '')),
    value
FROM reflections r
CROSS JOIN reflect_prepare_lesson(
    NULL, ?2, ?3, ?4, ?5, ?6, NULL, NULL, NULL, NULL, NULL, NULL, 'check') p
CROSS JOIN json_each(json_object('task', p.task, 'critique', p.critique, 'lesson', p.lesson,
    'outcome', p.outcome, 'tags', p.tags))
WHERE r.id = ?1 AND value IS NOT CASE key WHEN 'task' THEN task_description
    WHEN 'critique' THEN r.critique WHEN 'lesson' THEN r.lesson WHEN 'outcome' THEN r.outcome
    ELSE r.tags END
