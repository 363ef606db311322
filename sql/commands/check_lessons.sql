-- For `reflect doctor`: what is wrong, and how to put it right. Each names the first five.
SELECT printf('%d stale, naming a path that is gone: %s', max(total),
        group_concat(printf('%s (%s)', substr(id, -8), missing_path), ', ')),
    'reflect list --stale, then reflect edit ID or reflect forget ID'
FROM (SELECT *, count(*) OVER () AS total FROM (
    SELECT id, missing_path FROM stale_lessons UNION ALL SELECT id, missing_path FROM stale_remedies)
    LIMIT 5)
HAVING count(*);

SELECT printf('%d with tags that are no JSON array of strings: %s', max(total),
        group_concat(substr(id, -8), ', ')),
    'reflect sql "UPDATE lessons SET tags = reflect_tags(tags) WHERE tags <> reflect_tags(tags)"'
FROM (
    SELECT id, count(*) OVER () AS total FROM reflections
    WHERE superseded_by ISNULL AND iif(typeof(tags) = 'text' AND json_valid(tags),
        json_type(tags) <> 'array' OR EXISTS (SELECT 1 FROM json_each(tags) WHERE type <> 'text'), true)
    LIMIT 5)
HAVING count(*);

-- As after UPDATE reflections SET lesson = readfile(...).
SELECT printf('%d with a blob in the place of text: %s', max(total),
        group_concat(substr(id, -8), ', ')),
    'reflect sql "UPDATE reflections SET lesson = lesson || '''', critique = critique || '''','
    || ' task_description = task_description || '''', draft = draft || ''''"'
FROM (
    SELECT id, count(*) OVER () AS total FROM reflections
    WHERE 'blob' IN (typeof(lesson), typeof(critique), typeof(task_description), typeof(draft))
    LIMIT 5)
HAVING count(*);

SELECT 'personal lessons do not come: ' || reflect_personal_fault(), 'repair or remove that file'
WHERE (SELECT count(*) FROM reflect_personal_lessons) = 0 AND reflect_personal_fault() NOTNULL;
