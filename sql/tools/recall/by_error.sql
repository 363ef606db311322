SELECT reflect_report('auto', :error, 1) AS report;

SELECT json_group_array(pattern_id) AS error_patterns FROM reflect_errors(:report);

-- Lessons written for the error come first, then those whose words fit the task or the error.
WITH candidates (lesson_id, score, is_other_project, has_tags, known_rank) AS (
    SELECT id, score, is_other_project, has_tags, rowid
    FROM reflect_known_lessons(:report, :tags, :limit, :scope)
    UNION ALL
    SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, NULL FROM json_each(:found)
    UNION ALL
    SELECT id, score, is_other_project, has_tags, NULL
    -- Any two errors share some words, so a weak match says nothing.
    FROM reflect_recall(:error, :tags, :limit, :scope) WHERE score >= 0.6)
SELECT json_group_array(json(entry)) AS found FROM (
    SELECT json_array(lesson_id, max(score), is_other_project, has_tags) AS entry
    FROM candidates GROUP BY lesson_id
    ORDER BY min(known_rank) NULLS LAST, has_tags DESC, is_other_project, max(score) DESC
    LIMIT coalesce(:limit, reflect_default_limit()));
