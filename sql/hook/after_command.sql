-- Records a run, and words what there is to say about it in under 1,500 characters.
SELECT coalesce(max(id), 0) + 1 AS run FROM run_log;

INSERT INTO runs (command, output, exit_code, directory, conversation, key, report)
VALUES (:command, :output, :exit_code, :directory, :conversation, :key, :report);

UPDATE reflections SET last_recalled = strftime('%Y-%m-%dT%H:%M:%fZ', 'now')
WHERE id IN (SELECT lesson_id FROM showings WHERE run_id = :run);

-- The lessons share 1,170 characters.
SELECT group_concat(iif(length(line) > room, substr(line, 1, room - 3) || '...', line), char(10))
    AS lessons
FROM (
    SELECT replace(printf('A lesson recorded for %s (%s%!.60s), id %s, confidence %.2f: %s',
            iif(matched_by = 'error', 'this error', 'a similar error'),
            coalesce(substr(file, -40) || ': ', ''), message, r.id, confidence, lesson),
            char(10), ' ') AS line,
        1170 / (SELECT count(*) FROM showings WHERE run_id = :run) AS room
    FROM showings s
    CROSS JOIN incidents i ON i.id = incident_id
    CROSS JOIN reflections r ON r.id = s.lesson_id
    WHERE run_id = :run ORDER BY s.id);

-- Of the errors now fixed that took several runs or had come back, the hardest that has no lesson.
UPDATE incidents SET invited_at = closed_at
WHERE id = (
    SELECT id FROM incidents i
    WHERE last_run = :run AND closed_at NOTNULL AND lesson_id ISNULL
        -- Where a cut log gave only a test's name, the same failure seen whole speaks for it.
        AND NOT (message IS test || ' failed' AND EXISTS (
            SELECT 1 FROM incidents WHERE last_run = :run AND test = i.test AND id <> i.id))
        AND (run_count > 1 OR EXISTS (
            SELECT 1 FROM incidents
            WHERE fingerprint = i.fingerprint AND id < i.id AND project IS i.project))
        AND NOT EXISTS (SELECT 1 FROM lesson_errors WHERE fingerprint = i.fingerprint)
    ORDER BY run_count DESC, id)
RETURNING replace(printf('The error "%!.80s" is fixed after %s, and no lesson is recorded for it. '
    || 'reflect_on_output would attach one to it, with no signals needed.',
    message, iif(run_count > 1, run_count || ' failed runs', 'coming back')), char(10), ' ')
    AS invitation;

SELECT printf('%s%s%s', :lessons, char(10), :invitation) AS result;
