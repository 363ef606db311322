-- Recording a run: it opens and closes incidents, shows lessons and votes on them, and learns
-- remedies. reflect_prepare_run decides all that; ext/incidents/plan.h describes its columns.

-- `output`, `report` and `cut` are read, and never stored.
CREATE VIEW runs AS SELECT *, NULL AS output, NULL AS report, NULL AS cut FROM run_log;

CREATE TRIGGER runs_insert INSTEAD OF INSERT ON runs BEGIN
    INSERT INTO prepared_runs
    SELECT * FROM reflect_prepare_run(new.command, new.output, new.exit_code, new.created_at,
        new.evaluator, new.directory, new.conversation, new.key, new.interrupted, new.report, new.cut);
END;

-- Holds nothing, like prepared_lessons. `importance` is 0 for a run that changes nothing, 1 for one
-- that only counts as a command after a mistake, and 2 for any other.
CREATE VIEW prepared_runs (id, at, key, conversation, project, checkout, command, tool, directory,
    evaluator, summary, exit_code, passed, interrupted, learner, gone, seen, shown, mistakes,
    open_mistakes, remedies, invited, notes, importance) AS
SELECT 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 WHERE 0;

CREATE TRIGGER prepared_runs_insert INSTEAD OF INSERT ON prepared_runs BEGIN
    INSERT INTO run_log
    VALUES (new.id, new.at, new.key, new.conversation, new.project, new.checkout, new.command,
        new.tool, new.directory, new.evaluator, new.summary, new.exit_code, new.passed,
        new.interrupted);
    -- A run that did not fail is kept for 5,000 runs.
    DELETE FROM run_log WHERE id = new.id - 5000 AND passed IS NOT 0;

    INSERT INTO incidents (id, project, checkout, fingerprint, pattern_id, evaluator, file, line,
        code, test, message, stage, is_name_only, is_vague, opened_at, last_seen, first_run, last_run)
    SELECT value ->> 'id', new.project, new.checkout, value ->> 'fingerprint',
        value ->> 'pattern_id', value ->> 'evaluator', value ->> 'file', value ->> 'line',
        value ->> 'code', value ->> 'test', value ->> 'message', value ->> 'stage',
        value ->> 'is_name_only', value ->> 'is_vague', new.at, new.at, new.id, new.id
    FROM json_each(new.seen) WHERE true
    ON CONFLICT DO UPDATE SET last_run = new.id, last_seen = max(last_seen, new.at),
        (fingerprint, pattern_id, file, line, code, message, is_name_only, is_vague) = (
            excluded.fingerprint, excluded.pattern_id, excluded.file, excluded.line, excluded.code,
            excluded.message, excluded.is_name_only, excluded.is_vague), test = excluded.test,
        -- A log with no command, just after the hook saw its error, is that same run passed on.
        run_count = run_count + NOT EXISTS (
            SELECT 1 FROM run_log
            WHERE id = incidents.last_run AND conversation NOTNULL AND command NOTNULL
                AND new.command ISNULL AND unixepoch(new.at) - unixepoch(created_at) < 600);

    REPLACE INTO sightings
    SELECT coalesce(new.checkout, ''), value ->> 'id', value ->> 'tool', value ->> 'selection',
        value ->> 'directory', value ->> 'only_file', value ->> 'only_test'
    FROM json_each(new.seen);

    INSERT INTO new_occurrences
    SELECT value ->> 'pattern_id', value ->> 'category', value ->> 'description',
        new.at || ' run ' || new.id, new.project, new.at
    FROM json_each(new.seen) WHERE value ->> 'category' NOTNULL;

    UPDATE incidents
    SET closed_at = new.at, last_run = new.id, invited_at = iif(id = new.invited, new.at, invited_at)
    WHERE id IN (SELECT value FROM json_each(new.gone));

    -- An open incident expires after 14 days unseen, or when 500 others have been seen since.
    UPDATE incidents SET expired_at = new.at
    WHERE closed_at ISNULL AND expired_at ISNULL AND last_seen <= max(date(new.at, '-14 days'), coalesce(
        (SELECT last_seen FROM incidents WHERE closed_at ISNULL AND expired_at ISNULL
            ORDER BY last_seen DESC LIMIT 1 OFFSET 500), '')) AND last_run <> new.id;

    UPDATE showings SET runs_after = runs_after + 1
    WHERE incident_id IN (SELECT value ->> 'id' FROM json_each(new.seen))
        AND +conversation IS new.conversation;

    -- Helpful when the error is gone at the first or second run after the showing, and not when a
    -- conversation still has it at the third.
    INSERT INTO ballots (id, lesson_id, helpful, source, created_at)
    SELECT lower(hex(randomblob(16))), trial_of, closed_at NOTNULL, 'automatic', new.at
    FROM incidents i CROSS JOIN reflections r ON r.id = trial_of
    WHERE last_run = new.id AND trial_from NOTNULL AND (
        SELECT iif(closed_at ISNULL, max(runs_after) >= 3, max(runs_after) < 2
            AND NOT EXISTS (SELECT 1 FROM stale_lessons WHERE id = trial_of))
        FROM showings WHERE incident_id = i.id AND +lesson_id = trial_of);

    INSERT INTO showings (incident_id, lesson_id, conversation, shown_at, run_id, matched_by, runs_after)
    SELECT value ->> 'incident', value ->> 'lesson', new.conversation, new.at, new.id,
        value ->> 'matched_by', 0
    FROM json_each(new.shown);

    UPDATE reflections SET last_recalled = new.at
    WHERE id IN (SELECT value ->> 'lesson' FROM json_each(new.shown));

    -- `trial_from` is NULL once the incident has voted.
    UPDATE incidents SET trial_of = coalesce(trial_of, (
            SELECT value ->> 'lesson' FROM json_each(new.shown)
            WHERE value ->> 'incident' = incidents.id AND value ->> 'may_vote')),
        trial_from = iif(trial_of ISNULL, run_count, (
            SELECT iif(max(runs_after) >= 3, NULL, trial_from) FROM showings
            WHERE incident_id = incidents.id AND +lesson_id = trial_of))
    WHERE last_run = new.id AND closed_at ISNULL;

    DELETE FROM open_mistakes
    WHERE new.importance AND (conversation = new.learner AND checkout IS new.checkout
        OR unixepoch(seen_at) < unixepoch(new.at) - 3600);
    INSERT INTO open_mistakes
    SELECT new.learner, new.checkout, new.at, false, value FROM json_each(new.open_mistakes)
    WHERE new.importance;

    INSERT INTO mistakes (conversation, project, fingerprint, error, met_at, is_repeat, is_answered,
        recovered_after)
    SELECT new.learner, new.project, value ->> 'key', value ->> 'error', new.at,
        EXISTS (SELECT 1 FROM mistakes WHERE fingerprint = value ->> 'key'),
        value ->> 'is_answered', value ->> 'recovered_after'
    FROM json_each(new.mistakes) WHERE true
    ON CONFLICT DO UPDATE SET recovered_after = coalesce(recovered_after, excluded.recovered_after);

    INSERT INTO remedy_log (id, project, fingerprint, error, command, fix, paths, is_general,
        times_worked, times_failed, failures_running, last_seen, error_fingerprint)
    SELECT value ->> 'id', value ->> 'project', value ->> 'key', value ->> 'error',
        value ->> 'command', value ->> 'fix', reflect_paths(value ->> 'fix'), value ->> 'is_general',
        value ->> 'worked', value ->> 'failed', value ->> 'failed', new.at, value ->> 'fingerprint'
    FROM json_each(new.remedies) WHERE value ->> 'fix' NOTNULL
    ON CONFLICT DO UPDATE SET times_worked = times_worked + excluded.times_worked,
        times_failed = times_failed + excluded.times_failed,
        failures_running = (failures_running + 1) * excluded.times_failed,
        last_seen = max(last_seen, new.at), paths = iif(fix = excluded.fix, excluded.paths, paths);

    REPLACE INTO remedy_uses
    SELECT new.learner, value ->> 'id', value ->> 'outcome' FROM json_each(new.remedies);
END;

CREATE TRIGGER incidents_end AFTER UPDATE OF closed_at, expired_at ON incidents BEGIN
    DELETE FROM sightings
    WHERE checkout = coalesce(new.checkout, '') AND incident_id = new.id
        AND coalesce(new.closed_at, new.expired_at) NOTNULL;
END;
