-- The lesson that :part names, if it is one that teammates can have.
SELECT iif(kind = 'lesson', json_object('retired', id),
    reflect_fail('only a lesson of the project can be retired; use ''reflect forget'''))
FROM reflect_find(:part);
