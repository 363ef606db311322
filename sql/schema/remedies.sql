-- Reading, rating and forgetting remedies, and whether they help.

-- `signals` is ready for INSERT INTO lessons.
CREATE VIEW remedies AS
SELECT id, error, command, fix, times_worked, times_failed, last_seen, fingerprint, project,
    failures_running > 1 AS is_quiet,
    json_object('evaluator', 'auto', 'passed', json('false'), 'errors',
        json_array(json_object('message', error, 'fingerprint', error_fingerprint))) AS signals
FROM remedy_log;

CREATE VIEW stale_remedies AS
SELECT id, reflect_missing_path(paths) AS missing_path FROM remedy_log
WHERE missing_path NOTNULL AND coalesce(project = reflect_project(), 1);

CREATE TRIGGER remedies_update INSTEAD OF UPDATE OF times_worked, times_failed ON remedies BEGIN
    UPDATE remedy_log SET times_worked = new.times_worked, times_failed = new.times_failed,
        failures_running = (new.times_worked <= times_worked)
            * (failures_running + new.times_failed - times_failed)
    WHERE id = old.id;
END;

CREATE TRIGGER remedies_delete INSTEAD OF DELETE ON remedies BEGIN
    DELETE FROM remedy_log WHERE id = old.id;
    REPLACE INTO forgotten (id) VALUES (old.id);
END;

-- Over the latest 2,000 mistakes, so that stats does not slow as the store grows.
CREATE VIEW recovery AS
SELECT count(DISTINCT conversation) AS conversations, count(*) AS mistakes,
    count(*) FILTER (WHERE is_repeat) AS came_again,
    count(*) FILTER (WHERE is_repeat AND is_answered) AS answered,
    round(avg(recovered_after) FILTER (WHERE is_repeat AND is_answered), 1) AS commands_with_answer,
    round(avg(recovered_after) FILTER (WHERE is_repeat AND NOT is_answered), 1)
        AS commands_without_answer
FROM (SELECT * FROM mistakes ORDER BY id DESC LIMIT 2000);
