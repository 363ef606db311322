-- The shared file's next lines: those of its :text, apart from any about an erased lesson, and the
-- :unsent ones. They are sorted, unless the file has a :fault that someone must mend by hand.
SELECT reflect_fail('it holds something other than lessons, and was left alone')
WHERE :fault IS NOT NULL
    AND NOT EXISTS (SELECT 1 FROM reflect_lines(:text) WHERE instr(line, '"reflect"'));

WITH erasures AS MATERIALIZED (SELECT lesson_id, line FROM loose_facts WHERE kind = 'erased'),
kept AS MATERIALIZED (
    SELECT iif(:fault IS NULL, 0, number) AS place, line FROM reflect_lines(:text)
    WHERE NOT EXISTS (SELECT 1 FROM erasures) OR line IN (SELECT line FROM erasures)
        OR coalesce(iif(json_valid(line), line ->> 'id', NULL), '')
            NOT IN (SELECT lesson_id FROM erasures))
SELECT line FROM (
    SELECT place, line FROM kept
    UNION
    SELECT iif(:fault IS NULL, 0, 1e12), line FROM reflect_lines(:unsent)
    WHERE :fault IS NULL OR line NOT IN (SELECT line FROM kept))
ORDER BY place, line;
