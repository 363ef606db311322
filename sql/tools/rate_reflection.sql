SELECT reflect_fail('reflection_id: no lesson has that id; pass one from recall_reflections')
WHERE NOT EXISTS (SELECT 1 FROM reflections WHERE id = :reflection_id);

INSERT INTO votes (lesson_id, helpful) VALUES (:reflection_id, :helpful);

SELECT json_object(
    'confidence', confidence,
    'validation_count', validation_count,
    'contradiction_count', contradiction_count
) AS result
FROM reflections WHERE id = :reflection_id;
