-- :result is what recall_reflections gave.
UPDATE reflections SET last_recalled = strftime('%Y-%m-%dT%H:%M:%fZ', 'now')
WHERE id IN (SELECT value ->> '$.reflection.id' FROM json_each(:result, '$.reflections'));
