SELECT reflect_fail('reflection_id: no lesson has that id; pass one from recall_reflections')
WHERE NOT EXISTS (SELECT 1 FROM reflect_find(:reflection_id, true));

INSERT INTO votes (lesson_id, helpful)
SELECT id, :helpful FROM reflect_find(:reflection_id, true) WHERE kind <> 'remedy';

UPDATE remedies SET times_worked = times_worked + :helpful, times_failed = times_failed + NOT :helpful
WHERE id = (SELECT id FROM reflect_find(:reflection_id, true));

SELECT json_object(
    'confidence', confidence,
    'validation_count', validation_count,
    'contradiction_count', contradiction_count
) AS result
FROM reflect_find(:reflection_id, true) CROSS JOIN reflections USING (id)
UNION ALL
SELECT json_object('times_worked', times_worked, 'times_failed', times_failed)
FROM reflect_find(:reflection_id, true) CROSS JOIN remedies USING (id);
