-- A lesson at every prompt makes an agent worse, so this asks for far more than recall does.
SELECT 0.63 AS least_score;

SELECT iif(length(line) > 600, substr(line, 1, 597) || '...', line) AS result, id AS subject
FROM (
    SELECT id, replace(printf('A lesson recorded for a similar task, id %s, confidence %.2f: %s',
        id, confidence, lesson), char(10), ' ') AS line
    FROM reflect_recall(:prompt, NULL, 1, 'project') WHERE score >= :least_score);
