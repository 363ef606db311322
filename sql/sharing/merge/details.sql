-- What a repeated write can add to a lesson: tags, a pattern and a draft.

-- A list that all agree on keeps its order.
CREATE TEMP TABLE new_tags AS
WITH differing AS MATERIALIZED (
    SELECT r.id, shared_tags(r.tags) AS known, json_group_array(json(i.tags)) AS lists
    FROM incoming_tags i CROSS JOIN reflections r ON r.id = i.lesson_id
    WHERE i.tags <> r.tags
    GROUP BY r.id)
SELECT id, CASE
        WHEN lists = '[' || known || ']' THEN known
        -- A newcomer's one list was only too long to come with it.
        WHEN id IN (SELECT id FROM newcomers)
            AND (SELECT count(*) FROM incoming_tags WHERE lesson_id = id) = 1 THEN lists -> 0
        ELSE shared_tag_union(json_insert(lists, '$[#]', json(known))) END AS tags,
    known
FROM differing;

DELETE FROM new_tags WHERE tags = known;

SELECT 'lesson ' || id || ' would have more than 2000 tags; nothing was imported' AS refusal
FROM new_tags WHERE json_array_length(tags) > 2000;

UPDATE reflections SET tags = n.tags, terms = reflect_terms(n.tags, coalesce(terms, ''))
FROM new_tags n WHERE n.id = reflections.id;

CREATE TEMP TABLE new_patterns AS
SELECT r.id, min(i.pattern_id) AS pattern_id
FROM incoming_lessons i CROSS JOIN reflections r ON r.id = i.lesson_id
WHERE i.pattern_id < r.pattern_id OR (i.pattern_id IS NOT NULL AND r.pattern_id IS NULL)
GROUP BY r.id;

UPDATE reflections SET pattern_id = n.pattern_id FROM new_patterns n WHERE n.id = reflections.id;

INSERT INTO lesson_errors (lesson_id, fingerprint, pattern_id, message)
SELECT id, '', pattern_id, '' FROM new_patterns WHERE true
ON CONFLICT DO UPDATE SET pattern_id = excluded.pattern_id;

CREATE TEMP TABLE new_drafts AS
SELECT r.id, max(i.draft) AS draft
FROM incoming_drafts i CROSS JOIN reflections r ON r.id = i.lesson_id
WHERE i.draft > r.draft
GROUP BY r.id;

UPDATE reflections SET draft = n.draft FROM new_drafts n WHERE n.id = reflections.id;

INSERT OR IGNORE INTO updated
SELECT id FROM new_tags UNION SELECT id FROM new_patterns UNION SELECT id FROM new_drafts;

SELECT count(*) AS updated FROM updated WHERE id NOT IN (SELECT id FROM newcomers);
