-- A lesson's claimed successors are its superseded_by and its rows in `supersessions`. All are
-- kept and shared, because one that loses today can matter once another file arrives.

INSERT OR IGNORE INTO supersessions (lesson_id, successor_id)
SELECT lesson_id, successor_id FROM incoming_supersessions
CROSS JOIN reflections r ON r.id = lesson_id
WHERE successor_id IS NOT superseded_by;

SELECT changes() AS supersessions;

CREATE TEMP TABLE successors (id TEXT PRIMARY KEY, successor_id TEXT) WITHOUT ROWID;

-- The greatest id stands, which for UUIDv7 is the latest. A forgotten lesson retires no other.
INSERT INTO successors
SELECT lesson_id, max(successor_id) FROM (
    SELECT lesson_id, successor_id FROM supersessions WHERE successor_id NOT IN forgotten
    UNION ALL
    SELECT id, superseded_by FROM reflections WHERE superseded_by IS NOT NULL)
GROUP BY lesson_id;

-- In a cycle, the lesson with the greatest id stays live.
UPDATE successors SET successor_id = NULL
WHERE id IN (SELECT value FROM json_each((
    SELECT shared_cycle_heads(json_group_object(id, successor_id)) FROM successors)));

INSERT OR IGNORE INTO supersessions (lesson_id, successor_id)
SELECT id, superseded_by FROM successors CROSS JOIN reflections USING (id)
WHERE superseded_by IS NOT NULL AND superseded_by IS NOT successor_id;

UPDATE reflections SET superseded_by = s.successor_id
FROM successors s WHERE s.id = reflections.id AND superseded_by IS NOT s.successor_id;

-- As in a write, a replacement answers the errors of all that it replaces. A teammate may have met
-- new ones with the old lesson.
WITH RECURSIVE heirs (id, heir) AS (
    SELECT id, id FROM reflections
    WHERE id IN (SELECT successor_id FROM successors) AND superseded_by IS NULL
    UNION ALL
    SELECT r.id, heir FROM heirs JOIN reflections r ON r.superseded_by = heirs.id)
INSERT INTO lesson_errors (lesson_id, fingerprint, pattern_id, message)
SELECT heir, fingerprint, pattern_id, message FROM heirs JOIN lesson_errors ON lesson_id = heirs.id
WHERE heirs.id <> heir
ON CONFLICT DO NOTHING;
