-- A lesson's claimed successors are its superseded_by and its rows in `supersessions`. All are kept
-- and shared, because one that loses today can matter once another file arrives.
-- ext/sharing/successors.h says which stand. A retirement is the claim 'retired', which stands when
-- no other does.

INSERT OR IGNORE INTO supersessions (lesson_id, successor_id)
SELECT id, line ->> 'by' FROM reflect_incoming WHERE kind = 'superseded';

INSERT INTO reflect_counts VALUES ('supersessions', changes());

INSERT OR IGNORE INTO supersessions (lesson_id, successor_id)
SELECT id, 'retired' FROM reflect_incoming WHERE kind = 'retired';

INSERT INTO reflect_counts VALUES ('retirements', changes());

-- The lessons that claims connect with one that has news. An erased one takes its claims with it,
-- so then any may be affected.
WITH RECURSIVE family (id) AS (
    SELECT id FROM reflect_incoming WHERE kind IN ('superseded', 'retired')
    UNION SELECT id FROM reflect_marks
    WHERE mark = 'lessons' AND (id IN (SELECT successor_id FROM supersessions))
    UNION SELECT id FROM reflect_counts CROSS JOIN reflections
    WHERE name = 'erased' AND count AND superseded_by IS NOT NULL
    UNION SELECT successor_id FROM family CROSS JOIN supersessions ON lesson_id = id
    WHERE successor_id <> 'retired'
    UNION SELECT lesson_id FROM family CROSS JOIN supersessions ON successor_id = id
    UNION SELECT superseded_by FROM family CROSS JOIN reflections USING (id)
    WHERE superseded_by <> 'retired'
    UNION SELECT r.id FROM family CROSS JOIN reflections r ON superseded_by = family.id)
INSERT INTO reflect_marks SELECT 'family', id FROM family;

INSERT OR IGNORE INTO supersessions (lesson_id, successor_id)
SELECT id, superseded_by FROM reflect_marks CROSS JOIN reflections USING (id)
WHERE mark = 'family' AND superseded_by IS NOT NULL AND id NOT IN outranked;

-- A successor that was forgotten here, and only here, replaces nothing that it had not replaced.
INSERT INTO reflect_incoming
SELECT 'successor', id, coalesce(s.successor_id, (
        SELECT 'retired' FROM supersessions c WHERE lesson_id = id AND c.successor_id = 'retired')),
    iif(is_outranked, 'outranked', 'line')
FROM reflect_successors((
    SELECT json_group_array(json_array(id, c.successor_id))
    FROM reflect_marks CROSS JOIN reflections USING (id)
    LEFT JOIN supersessions c ON c.lesson_id = id AND c.successor_id <> 'retired' AND (
        c.successor_id NOT IN forgotten OR c.successor_id = superseded_by OR EXISTS (
            SELECT 1 FROM loose_facts WHERE lesson_id = c.successor_id AND kind = 'erased'))
    WHERE mark = 'family')) s;

DELETE FROM outranked WHERE id IN (SELECT id FROM reflect_marks WHERE mark = 'family');

INSERT INTO outranked SELECT id FROM reflect_incoming CROSS JOIN reflections USING (id)
WHERE kind = 'successor' AND origin = 'outranked';

-- A lesson that was live until now gives up the errors that it answered for others.
INSERT OR IGNORE INTO reflect_marks
SELECT 'changed', id FROM reflect_incoming CROSS JOIN reflections USING (id)
WHERE kind = 'successor' AND superseded_by IS NOT line
    AND id NOT IN (SELECT id FROM reflect_marks WHERE mark = 'lessons');

UPDATE reflections SET superseded_by = line FROM reflect_incoming i
WHERE kind = 'successor' AND reflections.id = i.id AND superseded_by IS NOT line;
