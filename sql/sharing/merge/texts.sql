-- One id with several texts: the earliest stands, and the others stay findable as its wordings.

CREATE TEMP TABLE versions AS
WITH others AS MATERIALIZED (
    SELECT r.id, i.created_at, i.lesson, i.task, i.critique, i.outcome
    FROM incoming_lessons i CROSS JOIN reflections r ON r.id = i.lesson_id
    WHERE (i.created_at, i.lesson, i.task, i.critique, i.outcome) <> (
        strftime('%Y-%m-%dT%H:%M:%fZ', r.created_at), r.lesson, r.task_description, r.critique,
        r.outcome))
SELECT *, row_number() OVER (
    PARTITION BY id ORDER BY created_at, lesson, task, critique, outcome) AS place
FROM (
    SELECT * FROM others
    UNION
    SELECT id, coalesce(strftime('%Y-%m-%dT%H:%M:%fZ', created_at), '1970-01-01T00:00:00.000Z'),
        reflect_sanitize(lesson), reflect_sanitize(task_description), reflect_sanitize(critique),
        outcome
    FROM reflections WHERE id IN (SELECT id FROM others));

SELECT count(*) AS conflicts FROM versions WHERE place = 2;

INSERT INTO incoming_wordings
SELECT id || '~' || shared_hash(json_array(created_at, lesson, task, critique, outcome)), id,
    created_at, task, critique, lesson
FROM versions WHERE place > 1;

DELETE FROM versions WHERE place > 1 OR EXISTS (
    SELECT 1 FROM reflections r
    WHERE r.id = versions.id AND (r.created_at, r.lesson, r.task_description, r.critique, r.outcome)
        = (versions.created_at, versions.lesson, versions.task, versions.critique, versions.outcome));

UPDATE reflections SET created_at = v.created_at, lesson = v.lesson, task_description = v.task,
    critique = v.critique, outcome = v.outcome, wording_key = reflect_wording_key(v.lesson),
    terms = reflect_terms(v.task || ' ' || v.critique || ' ' || v.lesson, coalesce(terms, ''))
FROM versions v WHERE v.id = reflections.id;

DELETE FROM lesson_vectors
WHERE lesson_seq IN (SELECT seq FROM versions CROSS JOIN reflections USING (id));

INSERT OR IGNORE INTO updated SELECT id FROM versions;
