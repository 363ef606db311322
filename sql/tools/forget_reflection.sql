SELECT json_object('deleted', json(iif(count(*), 'true', 'false'))) AS result
FROM reflections WHERE id = :reflection_id;

DELETE FROM all_lessons WHERE id = :reflection_id;

-- Also for a lesson forgotten earlier, whose scrub may have failed.
SELECT count(*) AS needs_scrub FROM forgotten WHERE id = :reflection_id;
