SELECT json_group_array(json((SELECT object FROM pattern_objects WHERE id = value))) AS patterns
FROM json_each(:watched);
