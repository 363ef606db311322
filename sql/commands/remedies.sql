-- The remedies, those that worked most often first.
SELECT json_object(
    'remedies', json_group_array(json_object('id', id, 'error', error, 'command', command, 'fix', fix,
        'times_worked', times_worked, 'times_failed', times_failed, 'last_seen', last_seen,
        'is_quiet', json(iif(is_quiet, 'true', 'false')),
        'missing_path', (SELECT missing_path FROM stale_remedies WHERE id = r.id))),
    'total', (SELECT count(*) FROM remedies)) AS result
FROM (SELECT * FROM remedies ORDER BY times_worked DESC, last_seen DESC, id LIMIT coalesce(:limit, 20)) r;
