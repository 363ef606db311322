SELECT json_object('task', command, 'signals', signals || '',
    'lesson', printf('When `%s` fails with "%s", run `%s`.', command, error, fix)) AS result
FROM remedies WHERE id = :reflection_id;
