-- Views for people, which need no extension. Every connection parses them, so they are kept short.

-- A week is named by its Monday, in UTC.
CREATE VIEW occurrences_by_week AS
SELECT date(day, '-6 days', 'weekday 1') AS week, pattern_id, sum(occurrences) AS occurrences
FROM pattern_days GROUP BY 1, 2;

CREATE VIEW hot_files AS
SELECT file, count(*) AS incidents, sum(closed_at IS NULL) AS still_open,
    max(last_seen) AS last_seen, project
FROM incidents WHERE file <> '' GROUP BY file, project ORDER BY 2 DESC, 1;

-- `avg_runs` counts the runs that showed the error.
CREATE VIEW time_to_fix AS
SELECT pattern_id, count(*) AS fixed, round(avg(run_count), 1) AS avg_runs,
    round(1440 * avg(julianday(closed_at) - julianday(opened_at)), 1) AS avg_minutes
FROM incidents WHERE closed_at NOT NULL GROUP BY 1;

-- The errors counted are the incidents with a fingerprint that the lesson was written for.
CREATE VIEW lesson_effect AS
SELECT id, lesson, round(confidence, 4) AS confidence,
    (SELECT count(*) FROM lesson_errors e JOIN incidents USING (fingerprint)
        WHERE e.lesson_id = r.id AND opened_at <= r.created_at) AS errors_before,
    (SELECT count(*) FROM lesson_errors e JOIN incidents USING (fingerprint)
        WHERE e.lesson_id = r.id AND opened_at > r.created_at) AS errors_after,
    ifnull(shown, 0) AS times_shown, validation_count - automatic_up AS explicit_up,
    contradiction_count - automatic_down AS explicit_down, automatic_up, automatic_down
FROM (SELECT *,
    (SELECT ifnull(sum(weight), 0) FROM ballots
        WHERE lesson_id = l.id AND source = 'automatic' AND helpful) AS automatic_up,
    (SELECT ifnull(sum(weight), 0) FROM ballots
        WHERE lesson_id = l.id AND source = 'automatic' AND NOT helpful) AS automatic_down
    FROM reflections l WHERE superseded_by IS NULL) r
LEFT JOIN (SELECT lesson_id, count(*) AS shown FROM showings GROUP BY 1) s ON s.lesson_id = id;

-- The bare columns come from the latest incident.
CREATE VIEW errors_without_lesson AS
SELECT message, count(*) AS incidents, max(last_seen) AS last_seen, file, pattern_id, fingerprint
FROM incidents WHERE fingerprint NOT IN (
    SELECT fingerprint FROM lesson_errors JOIN reflections r ON r.id = lesson_id
    WHERE superseded_by IS NULL)
GROUP BY fingerprint HAVING count(*) > 1 ORDER BY 2 DESC, 3 DESC;

CREATE VIEW doubtful_lessons AS
SELECT id, lesson, confidence, errors_after,
    iif(confidence < 0.5, 'voted down', 'error keeps coming back') AS reason
FROM lesson_effect WHERE confidence < 0.5 OR confidence = 0.5 AND errors_after > 2 ORDER BY 3;
