-- The lesson that :part names. A whole id wins, then an ending as long as those that `list` prints,
-- and then any other part.
WITH whole AS MATERIALIZED (SELECT lesson_id FROM lesson_writes WHERE write_id = :part),
matches AS MATERIALIZED (
    SELECT id, length(:part) >= 8 AND substr(lower(id), -length(:part)) = lower(:part) AS is_ending
    FROM reflections WHERE NOT EXISTS (SELECT 1 FROM whole) AND instr(lower(id), lower(:part))),
best AS (
    SELECT lesson_id AS id FROM whole
    UNION ALL SELECT id FROM matches WHERE is_ending = (SELECT max(is_ending) FROM matches))
SELECT CASE
    WHEN count(*) = 1 THEN min(id)
    WHEN count(*) > 1 THEN reflect_fail(
        printf('''%s'' is part of %d ids; give more of it:%s', :part, count(*),
            (SELECT group_concat(char(10) || '  ' || id, '') FROM (SELECT id FROM best LIMIT 5))
            || iif(count(*) > 5, char(10) || '  ...', '')))
    WHEN EXISTS (SELECT 1 FROM forgotten WHERE id = :part)
        THEN reflect_fail(printf('the lesson %s was forgotten', :part))
    ELSE reflect_fail(printf('no lesson has ''%s'' in its id; see ''reflect list''', :part))
    END
FROM best;
