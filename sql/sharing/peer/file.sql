-- The shared file's next lines: those of its :text, apart from any about an erased lesson, and the
-- :unsent ones. They are sorted, unless the file has a :fault that someone must mend by hand.
-- The first row is how many are new. There are no rows when it would neither gain nor lose a line.
SELECT reflect_fail('it holds something other than lessons, and was left alone')
WHERE :fault IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM reflect_lines(:text) WHERE instr(line, '"reflect"'));

WITH erasures AS MATERIALIZED (SELECT lesson_id, line FROM loose_facts WHERE kind = 'erased'),
kept AS MATERIALIZED (
    SELECT iif(:fault IS NULL, 0, number) AS place, line FROM reflect_lines(:text)
    WHERE NOT EXISTS (SELECT 1 FROM erasures) OR line IN (SELECT line FROM erasures)
        OR coalesce(iif(json_valid(line), line ->> 'id', NULL), '')
            NOT IN (SELECT lesson_id FROM erasures)),
added AS MATERIALIZED (SELECT line FROM reflect_lines(:unsent) EXCEPT SELECT line FROM kept)
SELECT line FROM (
    SELECT -1 AS place, count(*) AS line FROM added
    UNION SELECT place, line FROM kept
    UNION SELECT iif(:fault IS NULL, 0, 1e12), line FROM added)
WHERE EXISTS (SELECT 1 FROM added) OR (EXISTS (SELECT 1 FROM erasures)
    AND (SELECT count(*) FROM kept) < (SELECT count(*) FROM reflect_lines(:text)))
ORDER BY place, line;
