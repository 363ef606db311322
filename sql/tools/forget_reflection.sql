SELECT json_object('deleted', json(iif(count(*), 'true', 'false'))) AS result
FROM reflect_find(:reflection_id, true) WHERE kind <> 'personal';

DELETE FROM all_lessons WHERE id = (SELECT id FROM reflect_find(:reflection_id, true));
DELETE FROM remedies WHERE id = (SELECT id FROM reflect_find(:reflection_id, true) WHERE kind = 'remedy');
