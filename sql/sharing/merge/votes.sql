-- Of two ballots with one id the heavier stands: they are totals from two copies of a 0.1 store.

CREATE TEMP TABLE new_ballots AS
SELECT i.*, b.lesson_id AS former_lesson_id FROM (
    SELECT *, row_number() OVER (
        PARTITION BY id
        ORDER BY weight DESC, cast_at DESC, lesson_id DESC, helpful DESC, source DESC) AS place
    FROM incoming_ballots WHERE lesson_id IN (SELECT id FROM reflections)) i
LEFT JOIN ballots b ON b.id = i.id
WHERE place = 1 AND (b.id IS NULL OR (i.weight, i.cast_at, i.lesson_id, i.helpful, i.source)
    > (b.weight, strftime('%Y-%m-%dT%H:%M:%fZ', b.created_at), b.lesson_id, b.helpful, b.source));

DELETE FROM ballots WHERE id IN (SELECT id FROM new_ballots WHERE former_lesson_id IS NOT NULL);

INSERT INTO ballots (id, lesson_id, helpful, source, weight, created_at)
SELECT id, lesson_id, helpful, source, weight, cast_at FROM new_ballots;

SELECT changes() AS votes;

-- The trigger on ballots only adds.
UPDATE reflections SET (validation_count, contradiction_count, confidence) = (
    SELECT good, bad, reflect_confidence(good, bad) FROM (
        SELECT total(weight * helpful) AS good, total(weight * (1 - helpful)) AS bad
        FROM ballots WHERE lesson_id = reflections.id))
WHERE id IN (SELECT former_lesson_id FROM new_ballots);
