-- Counting patterns, and how they relate to lessons and to each other.

CREATE TRIGGER pattern_occurrences_count AFTER INSERT ON pattern_occurrences BEGIN
    INSERT INTO pattern_days VALUES (new.pattern_id, date(new.created_at), 1)
    ON CONFLICT DO UPDATE SET occurrences = occurrences + 1;
END;

-- Holds nothing: an insert counts one occurrence.
CREATE VIEW new_occurrences (pattern_id, category, description, event, project, created_at) AS
SELECT 0, 0, 0, 0, 0, 0 WHERE 0;

CREATE TRIGGER new_occurrences_insert INSTEAD OF INSERT ON new_occurrences BEGIN
    INSERT INTO error_patterns (id, category, description, first_seen, last_seen)
    VALUES (new.pattern_id, new.category, new.description, new.created_at, new.created_at)
    ON CONFLICT (id) DO UPDATE SET
        occurrences = occurrences + 1,
        first_seen = min(first_seen, excluded.first_seen),
        last_seen = max(last_seen, excluded.last_seen);
    INSERT INTO pattern_occurrences (pattern_id, event, project, created_at)
    VALUES (new.pattern_id, new.event, new.project, new.created_at);
END;

-- Each count is whole days from the daily totals, plus the part of the day that the span starts in.
CREATE VIEW patterns AS
SELECT id, category, description, occurrences, first_seen, last_seen,
    (SELECT json_group_array(lesson_id) FROM (
        SELECT DISTINCT lesson_id FROM lesson_errors e JOIN reflections r ON r.id = lesson_id
        WHERE e.pattern_id = p.id AND superseded_by IS NULL
        ORDER BY e.id DESC LIMIT 3)) AS reflection_ids,
    (SELECT CASE
            WHEN recent >= earlier + 2 AND recent >= 1.5 * earlier THEN 'increasing'
            WHEN earlier >= recent + 2 AND earlier >= 1.5 * recent THEN 'decreasing'
            ELSE 'stable' END
        FROM (
            SELECT min(total) AS recent, max(total) - min(total) AS earlier FROM (
                SELECT (SELECT total(occurrences) FROM pattern_days
                        WHERE pattern_id = p.id AND day > date('now', span))
                    + (SELECT count(*) FROM pattern_occurrences
                        WHERE pattern_id = p.id
                            AND created_at > strftime('%Y-%m-%dT%H:%M:%fZ', 'now', span)
                            AND created_at < date('now', span, '+1 day')) AS total
                FROM (SELECT '-7 days' AS span UNION ALL SELECT '-14 days')
                LIMIT 2))) AS trend -- the limit keeps SQLite from computing `total` once per use
FROM error_patterns p;

-- Patterns as the tools report them.
CREATE VIEW pattern_objects AS
SELECT id, json_object('id', id, 'category', category, 'description', description,
    'occurrences', occurrences, 'first_seen', first_seen, 'last_seen', last_seen,
    'reflection_ids', json(reflection_ids), 'trend', trend) AS object
FROM patterns;

-- The pattern graph: which lessons address which patterns...
CREATE VIEW lesson_patterns AS
SELECT DISTINCT e.lesson_id, e.pattern_id, r.lesson, r.confidence
FROM lesson_errors e JOIN reflections r ON r.id = e.lesson_id
WHERE e.pattern_id IS NOT NULL AND r.superseded_by IS NULL;

-- ...and which patterns were reported by the same run or write. A pair appears in both orders.
CREATE VIEW pattern_pairs AS
WITH seen AS MATERIALIZED (SELECT DISTINCT event, pattern_id FROM pattern_occurrences)
SELECT a.pattern_id, b.pattern_id AS other_pattern_id, count(*) AS times_together
FROM seen a JOIN seen b ON b.event = a.event AND b.pattern_id <> a.pattern_id
GROUP BY 1, 2;
