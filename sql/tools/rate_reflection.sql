SELECT reflect_fail('reflection_id: no lesson has that id; pass one from recall_reflections')
WHERE NOT EXISTS (SELECT 1 FROM reflect_find(:reflection_id, true));

INSERT INTO votes (lesson_id, helpful)
SELECT id, :helpful FROM reflect_find(:reflection_id, true) WHERE kind <> 'remedy';

SELECT json_object(
    'confidence', confidence,
    'validation_count', validation_count,
    'contradiction_count', contradiction_count
) AS result
FROM reflect_find(:reflection_id, true) CROSS JOIN reflections USING (id);
