SELECT json_object('deleted', json(iif(count(*), 'true', 'false'))) AS result
FROM reflections WHERE id = :reflection_id;

DELETE FROM all_lessons WHERE id = :reflection_id;
