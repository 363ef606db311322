-- Arrays, not objects, to keep a large report small. The page's script names the positions.
SELECT json_array(id, lesson, task_description, critique, json(reflect_tags(tags)), pattern_id, outcome,
    round(confidence, 2), validation_count, contradiction_count, substr(created_at, 1, 10))
FROM reflections WHERE superseded_by IS NULL;
