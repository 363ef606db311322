-- For an export's :text: its first bad line, and how many of its lessons this store has never had.
SELECT json_set(reflect_import(:text, 'check'), '$.missing', count(DISTINCT id)) FROM (
    SELECT iif(json_valid(line), iif(line ->> 'kind' = 'lesson', line ->> 'id', NULL), NULL) AS id
    FROM reflect_lines(:text))
WHERE id NOT IN (SELECT id FROM reflections) AND id NOT IN forgotten;
