-- The counts in :counts, and the mistakes that came again in :conversations, a JSON array of names.
WITH met AS MATERIALIZED (
    SELECT fingerprint, error, is_repeat FROM mistakes
    WHERE conversation IN (SELECT value FROM json_each(:conversations))),
repeated AS (
    SELECT fingerprint, min(error) AS error, count(*) AS times FROM met
    GROUP BY fingerprint HAVING max(is_repeat)),
best AS MATERIALIZED (
    SELECT fingerprint, id, fix, max(times_worked) AS times_worked FROM remedies
    WHERE NOT is_quiet GROUP BY fingerprint)
SELECT json_set(:counts,
    '$.conversations', (SELECT count(DISTINCT value) FROM json_each(:conversations)),
    '$.mistakes', (SELECT count(*) FROM met),
    '$.came_again', (SELECT count(*) FROM met WHERE is_repeat),
    '$.remedies', (SELECT count(*) FROM remedies),
    '$.top', json((
        SELECT json_group_array(json_object('error', error, 'conversations', times,
            'remedy_id', id, 'fix', fix, 'times_worked', times_worked))
        FROM (
            SELECT * FROM repeated LEFT JOIN best USING (fingerprint)
            ORDER BY id ISNULL, times DESC, error LIMIT 5))));
