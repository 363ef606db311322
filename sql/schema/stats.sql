-- The store in a few numbers, and the triggers that keep lesson_totals up to date for it.

CREATE VIEW stats AS
SELECT lessons AS total_reflections,
    json_object('success', success, 'failure', failure, 'partial', lessons - success - failure)
        AS by_outcome,
    (SELECT json_group_array(json((SELECT object FROM pattern_objects WHERE id = top.id)))
        FROM (SELECT id FROM error_patterns ORDER BY occurrences DESC, id LIMIT 5) top
    ) AS top_patterns,
    (SELECT json_group_array(json_object('tag', name, 'count', total)) FROM (
        SELECT * FROM lesson_totals WHERE kind = 'tag' ORDER BY total DESC, name LIMIT 10)
    ) AS top_tags,
    round(ifnull(confidence / 1e9 / lessons, 0), 4) AS avg_confidence,
    (SELECT ifnull(sum(total), 0) FROM lesson_totals
        WHERE kind = 'day' AND name > date('now', '-7 days'))
    + (SELECT count(*) FROM reflections WHERE superseded_by ISNULL
        AND created_at > strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-7 days')
        AND created_at < date('now', '-6 days')) AS reflections_this_week
FROM (
    SELECT ifnull(sum(total * (name > '')), 0) AS lessons, sum(total * (name = '')) AS confidence,
        ifnull(sum(total * (name = 'success')), 0) AS success,
        ifnull(sum(total * (name = 'failure')), 0) AS failure
    FROM lesson_totals WHERE kind IN ('outcome', 'confidence'));

-- Holds nothing: an insert adds a live lesson to the totals, or with a sign of -1 takes it out.
CREATE VIEW counted_lessons (sign, superseded_by, outcome, at, confidence, tags) AS
SELECT 0, 0, 0, 0, 0, 0 WHERE 0;

CREATE TRIGGER counted_lessons_insert INSTEAD OF INSERT ON counted_lessons
WHEN new.superseded_by ISNULL BEGIN
    INSERT INTO lesson_totals
    VALUES ('outcome', new.outcome, new.sign), ('day', substr(new.at, 1, 10), new.sign),
        ('confidence', '', new.sign * CAST(new.confidence * 1e9 AS INT))
    UNION ALL
    -- Older SQLite's json_valid answers 0 when an allocation fails, so a 0 is checked again.
    SELECT 'tag', lower(atom), new.sign
    FROM json_each(iif(json_valid(new.tags) OR json_valid(new.tags), new.tags, '[]'))
    WHERE atom NOTNULL
    ON CONFLICT DO UPDATE SET total = total + excluded.total;
    -- The tag of a forgotten lesson must leave the file.
    DELETE FROM lesson_totals WHERE new.sign < 0 AND kind = 'tag' AND total = 0
        AND name IN (SELECT lower(atom)
            FROM json_each(iif(json_valid(new.tags) OR json_valid(new.tags), new.tags, '[]')));
END;

CREATE TRIGGER totals_insert AFTER INSERT ON reflections BEGIN
    INSERT INTO counted_lessons
    VALUES (1, new.superseded_by, new.outcome, new.created_at, new.confidence, new.tags);
END;

CREATE TRIGGER totals_delete AFTER DELETE ON reflections BEGIN
    INSERT INTO counted_lessons
    VALUES (-1, old.superseded_by, old.outcome, old.created_at, old.confidence, old.tags);
END;

CREATE TRIGGER totals_update AFTER UPDATE OF superseded_by, outcome, created_at, tags
ON reflections BEGIN
    INSERT INTO counted_lessons
    VALUES (1, new.superseded_by, new.outcome, new.created_at, old.confidence, new.tags),
        (-1, old.superseded_by, old.outcome, old.created_at, old.confidence, old.tags);
END;

-- Apart from the trigger above, so that the hook, which may vote, has little to compile.
CREATE TRIGGER totals_vote AFTER UPDATE OF confidence ON reflections
WHEN new.superseded_by ISNULL BEGIN
    UPDATE lesson_totals
    SET total = total + CAST(new.confidence * 1e9 AS INT) - CAST(old.confidence * 1e9 AS INT)
    WHERE kind = 'confidence';
END;
