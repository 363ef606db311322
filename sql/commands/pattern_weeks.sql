-- For each of :patterns, its occurrences in the 12 spans of 7 days that end today.
WITH RECURSIVE weeks (ago) AS (SELECT 11 UNION ALL SELECT ago - 1 FROM weeks WHERE ago > 0)
SELECT json_group_array(json((
    SELECT json_group_array((
        SELECT coalesce(sum(occurrences), 0) FROM pattern_days
        WHERE pattern_id = pattern.value ->> 'id'
            AND day > date('now', (-7 * ago - 7) || ' days')
            AND day <= date('now', (-7 * ago) || ' days')))
    FROM weeks))) AS weeks
FROM json_each(:patterns) pattern;
