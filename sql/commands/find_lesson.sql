-- The lesson that :part names. A whole id wins, then an ending as long as those that `list` prints,
-- and then any other part.
SELECT (SELECT lesson_id FROM lesson_writes WHERE write_id = :part) AS found;

WITH matches AS MATERIALIZED (
    SELECT id, length(:part) >= 8 AND substr(lower(id), -length(:part)) = lower(:part) AS is_ending
    FROM reflections WHERE :found IS NULL AND instr(lower(id), lower(:part))),
best AS (SELECT id FROM matches WHERE is_ending = (SELECT max(is_ending) FROM matches))
SELECT coalesce(:found, min(id)) AS found, CASE
    WHEN :found IS NOT NULL OR count(*) = 1 THEN NULL
    WHEN count(*) > 1 THEN printf('''%s'' is part of %d ids; give more of it:%s', :part, count(*),
        (SELECT group_concat(char(10) || '  ' || id, '') FROM (SELECT id FROM best LIMIT 5))
        || iif(count(*) > 5, char(10) || '  ...', ''))
    WHEN EXISTS (SELECT 1 FROM forgotten WHERE id = :part)
        THEN printf('the lesson %s was forgotten', :part)
    ELSE printf('no lesson has ''%s'' in its id; see ''reflect list''', :part)
    END AS refusal
FROM best;
