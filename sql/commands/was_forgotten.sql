-- Gives a row when :reflection_id is a forgotten lesson.
SELECT id FROM forgotten
WHERE id = :reflection_id AND NOT EXISTS (SELECT 1 FROM reflections WHERE id = :reflection_id);
