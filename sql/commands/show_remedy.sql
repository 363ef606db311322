SELECT json_object('id', id, 'error', error, 'command', command, 'fix', fix,
    'times_worked', times_worked, 'times_failed', times_failed, 'last_seen', last_seen,
    'missing_path', (SELECT missing_path FROM stale_remedies WHERE id = :reflection_id)) AS result
FROM remedies WHERE id = :reflection_id;
