-- Of a remedy's lines, the greatest counts stand, and the first text in byte order.

INSERT INTO reflect_incoming
SELECT 'remedy', line ->> 'id', line, 'store' FROM reflect_export(1,
    (SELECT json_group_array(DISTINCT id) FROM reflect_incoming WHERE kind = 'remedy'))
WHERE line ->> 'kind' = 'remedy';

INSERT INTO remedy_log (id, project, fingerprint, error, command, fix, error_fingerprint, paths,
    is_general, times_worked, times_failed, failures_running, last_seen)
SELECT id, iif(reflect_is_at_home(), NULL, reflect_project()), line ->> 'fingerprint',
    line ->> 'error', line ->> 'command', line ->> 'fix', line ->> 'error_fingerprint',
    reflect_paths(line ->> 'fix'), is_general, worked, failed, max(0, failed - worked + 1), last_seen
FROM (
    SELECT id, min(line) AS line, max(line ->> 'is_general') AS is_general,
        max(line ->> 'times_worked') AS worked, max(line ->> 'times_failed') AS failed,
        max(line ->> 'last_seen') AS last_seen
    FROM reflect_incoming WHERE kind = 'remedy' GROUP BY id)
WHERE true ORDER BY last_seen
ON CONFLICT DO UPDATE SET (fingerprint, error, command, fix, error_fingerprint) = (
        excluded.fingerprint, excluded.error, excluded.command, excluded.fix,
        excluded.error_fingerprint),
    paths = iif(fix = excluded.fix, paths, excluded.paths),
    is_general = max(is_general, excluded.is_general),
    times_worked = max(times_worked, excluded.times_worked),
    times_failed = max(times_failed, excluded.times_failed),
    failures_running = max(failures_running,
        (excluded.times_failed > times_failed) * excluded.failures_running),
    last_seen = max(last_seen, excluded.last_seen)
WHERE excluded.is_general > is_general OR excluded.times_worked > times_worked
    OR excluded.times_failed > times_failed OR julianday(excluded.last_seen) > julianday(last_seen)
    OR EXISTS (
        SELECT 1 FROM reflect_incoming i
        WHERE kind = 'remedy' AND i.id = excluded.id AND origin = 'store'
            AND (line ->> 'fingerprint', line ->> 'error', line ->> 'command', line ->> 'fix',
                line ->> 'error_fingerprint')
            IS NOT (excluded.fingerprint, excluded.error, excluded.command, excluded.fix,
                excluded.error_fingerprint));

INSERT INTO reflect_counts VALUES ('remedies', changes());
