-- The lines about whatever changed after :sent, or all of them when that is NULL.
SELECT line FROM reflect_export(0,
    iif(:sent IS NULL, NULL, (SELECT json_group_array(id) FROM outbox WHERE change > :sent)));
