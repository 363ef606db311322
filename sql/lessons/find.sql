-- reflect_find(part [, is_strict]): the one lesson or remedy that part of an id names. A whole id
-- wins, then an ending as long as those that `reflect list` prints, and then any other part. A strict
-- search takes only the first two, and gives no row in place of an error when nothing fits.
WITH whole AS MATERIALIZED (SELECT lesson_id AS id FROM lesson_writes WHERE write_id = ?1),
matches AS MATERIALIZED (
    SELECT id, kind, (id = ?1) + (length(?1) >= 8 AND substr(lower(id), -length(?1)) = lower(?1))
        AS fit
    FROM (
        SELECT id, 'lesson' AS kind FROM reflections WHERE NOT EXISTS (SELECT 1 FROM whole)
        UNION ALL
        SELECT id, 'personal' FROM reflect_personal_lessons
        UNION ALL
        SELECT id, 'remedy' FROM remedy_log)
    WHERE ?1 <> '' AND instr(lower(id), lower(?1))
    UNION ALL
    SELECT id, 'lesson', 3 FROM whole),
best AS (
    SELECT id, kind FROM matches WHERE fit = (SELECT max(fit) FROM matches) AND (fit OR ?2 IS NOT 1))
SELECT iif(count(*) = 1, min(id), reflect_fail(CASE
    WHEN count(*) > 1 THEN printf('''%s'' is part of %d ids; give more of it:%s', ?1, count(*),
        (SELECT group_concat(char(10) || '  ' || id, '') FROM (SELECT id FROM best LIMIT 5))
        || iif(count(*) > 5, char(10) || '  ...', ''))
    WHEN EXISTS (SELECT 1 FROM forgotten WHERE id = ?1)
        THEN printf('the lesson %s was forgotten', ?1)
    ELSE printf('no lesson has ''%s'' in its id; see ''reflect list''', ?1) END)), kind
FROM best HAVING count(*) OR ?2 IS NOT 1
