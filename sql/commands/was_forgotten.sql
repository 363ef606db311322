SELECT count(*) AS was_forgotten FROM forgotten
WHERE id = :reflection_id AND NOT EXISTS (SELECT 1 FROM reflections WHERE id = :reflection_id);
