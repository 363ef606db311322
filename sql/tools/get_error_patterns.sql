-- Chosen first, so that trends are worked out only for those.
SELECT json_object('patterns', json_group_array(
    json((SELECT object FROM pattern_objects WHERE id = chosen.id)))) AS result
FROM (
    SELECT id FROM error_patterns
    WHERE occurrences >= coalesce(:min_occurrences, 1)
        AND (coalesce(:category, '') = '' OR category = :category COLLATE NOCASE)
    ORDER BY occurrences DESC, last_seen DESC, id
    LIMIT coalesce(:limit, 20)) chosen;
