-- Of a lesson's successors the greatest id stands, which for UUIDv7 is the latest.

CREATE TEMP TABLE successors (id TEXT PRIMARY KEY, successor_id TEXT) WITHOUT ROWID;

INSERT INTO successors
SELECT lesson_id, max(successor_id) FROM (
    SELECT lesson_id, successor_id FROM incoming_supersessions
    WHERE lesson_id IN (SELECT id FROM reflections)
    UNION ALL
    SELECT id, superseded_by FROM reflections WHERE superseded_by IS NOT NULL)
GROUP BY lesson_id;

-- In a cycle, the lesson with the greatest id stays live.
UPDATE successors SET successor_id = NULL
WHERE id IN (SELECT value FROM json_each((
    SELECT shared_cycle_heads(json_group_object(id, successor_id)) FROM successors)));

UPDATE reflections SET superseded_by = s.successor_id
FROM successors s WHERE s.id = reflections.id AND superseded_by IS NOT s.successor_id;

SELECT changes() AS supersessions;
