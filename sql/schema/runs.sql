-- Recording a run: it opens and closes incidents, shows lessons and votes on them.

-- `output` and `report` are read, and never stored.
CREATE VIEW runs AS SELECT *, NULL AS output, NULL AS report FROM run_log;

CREATE TRIGGER runs_insert INSTEAD OF INSERT ON runs BEGIN
    INSERT INTO prepared_runs
    SELECT (SELECT coalesce(max(id), 0) + 1 FROM run_log), *
    FROM reflect_prepare_run(new.command, new.output, new.exit_code, new.created_at, new.evaluator,
        new.directory, new.conversation, new.key, new.interrupted, new.report);
END;

-- Holds nothing, like prepared_lessons. ext/incidents/changes.h describes the last three columns.
CREATE VIEW prepared_runs (id, at, key, conversation, project, checkout, command, tool, directory,
    evaluator, summary, exit_code, passed, interrupted, gone, seen, signals) AS
SELECT 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 WHERE 0;

CREATE TRIGGER prepared_runs_insert INSTEAD OF INSERT ON prepared_runs BEGIN
    INSERT INTO run_log
    VALUES (new.id, new.at, new.key, new.conversation, new.project, new.checkout, new.command,
        new.tool, new.directory, new.evaluator, new.summary, new.exit_code, new.passed,
        new.interrupted);

    UPDATE incidents SET closed_at = new.at, last_run = new.id
    WHERE id IN (SELECT value FROM json_each(new.gone));

    DELETE FROM sightings
    WHERE checkout = coalesce(new.checkout, '')
        AND incident_id IN (SELECT value FROM json_each(new.gone));

    INSERT INTO incidents (id, project, checkout, fingerprint, pattern_id, evaluator, file, line,
        code, test, message, stage, opened_at, last_seen, first_run, last_run)
    SELECT value ->> 'id', new.project, new.checkout, value ->> 'fingerprint',
        value ->> 'pattern_id', value ->> 'evaluator', value ->> 'file', value ->> 'line',
        value ->> 'code', value ->> 'test', value ->> 'message', value ->> 'stage', new.at, new.at,
        new.id, new.id
    FROM json_each(new.seen) WHERE true
    ON CONFLICT DO UPDATE SET last_run = new.id, last_seen = max(last_seen, new.at),
        -- A bare log just after the hook saw its error is the agent passing on that same run.
        run_count = run_count + NOT EXISTS (
            SELECT 1 FROM run_log
            WHERE id = incidents.last_run AND conversation NOTNULL AND command NOTNULL
                AND new.command ISNULL AND unixepoch(new.at) - unixepoch(created_at) < 600);

    INSERT INTO sightings
    SELECT coalesce(new.checkout, ''), i.id, value ->> 'tool', value ->> 'selection',
        value ->> 'directory', value ->> 'only_file', value ->> 'only_test'
    FROM json_each(new.seen) CROSS JOIN incidents i
    WHERE last_run = new.id AND fingerprint = value ->> 'fingerprint'
    ON CONFLICT DO UPDATE SET file = excluded.file, test = excluded.test;

    INSERT INTO new_occurrences
    SELECT value ->> 'pattern_id', value ->> 'category', value ->> 'description',
        new.at || ' run ' || new.id, new.project, new.at
    FROM json_each(new.seen) WHERE value ->> 'id' ISNULL AND value ->> 'pattern_id' NOTNULL;

    -- Helpful when the error is gone at the first or second run after the showing, and not when it
    -- is still there at the third.
    INSERT INTO votes (lesson_id, helpful, source, created_at)
    SELECT trial_of, closed_at NOTNULL, 'automatic', new.at
    FROM incidents CROSS JOIN reflections r ON r.id = trial_of
    WHERE last_run = new.id
        AND iif(closed_at ISNULL, run_count - trial_from = 3, run_count - trial_from < 2);

    UPDATE incidents SET trial_from = NULL WHERE last_run = new.id AND run_count - trial_from = 3;

    -- A lesson that fits several errors is shown once for them all, however they are fixed.
    INSERT INTO showings (incident_id, lesson_id, conversation, shown_at, run_id, matched_by)
    SELECT i.id, k.id, new.conversation, new.at, new.id, matched_by
    FROM reflect_known_lessons(new.signals, NULL, 3, NULL, new.at) k CROSS JOIN incidents i
    WHERE last_run = new.id AND i.fingerprint = k.fingerprint AND NOT EXISTS (
        SELECT 1 FROM showings s CROSS JOIN incidents o ON o.id = incident_id
        WHERE run_id >= i.first_run AND s.lesson_id = k.id AND conversation IS new.conversation
            AND o.checkout IS new.checkout);

    -- The first lesson shown is on trial, unless it was written during this incident or another
    -- incident of the same time has it.
    UPDATE incidents SET trial_from = run_count, trial_of = (
        SELECT s.lesson_id FROM showings s CROSS JOIN reflections r ON r.id = s.lesson_id
        WHERE run_id = new.id AND incident_id = incidents.id
            AND (incidents.first_run = new.id OR julianday(created_at) < julianday(opened_at))
            AND NOT EXISTS (
                SELECT 1 FROM incidents o
                WHERE last_run >= incidents.first_run AND trial_of = r.id
                    AND checkout IS new.checkout
                    AND (closed_at ISNULL OR last_run > incidents.first_run))
        ORDER BY s.id)
    WHERE last_run = new.id AND trial_of ISNULL AND closed_at ISNULL;
END;
