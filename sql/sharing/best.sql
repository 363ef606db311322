-- The live lessons that votes do not speak against, as Markdown: best first, each wording once.
SELECT reflect_markdown(reflect_sanitize(lesson || reflect_caveat(missing_path)),
    reflect_sanitize(task_description))
FROM (
    SELECT *, row_number() OVER (
        PARTITION BY coalesce(wording_key, id)
        ORDER BY confidence DESC, validation_count DESC, merge_count DESC, id DESC) AS place
    FROM (
        SELECT id, lesson, task_description, wording_key, confidence, validation_count,
            merge_count, julianday(created_at) AS day
        FROM reflections
        WHERE superseded_by IS NULL AND confidence >= 0.5 AND trim(lesson, char(9, 10, 32)) <> ''
            AND (:all_projects OR reflect_is_ours(project, at_home)
                OR id IN (SELECT lesson_id FROM merged_writes WHERE project = reflect_project()))))
LEFT JOIN (SELECT id, missing_path FROM stale_lessons) USING (id)
WHERE place = 1
ORDER BY confidence DESC, validation_count DESC, merge_count DESC, day DESC, id DESC;
