-- The export. It is redacted again, since the rules may have grown since a row was written.
SELECT DISTINCT reflect_sanitize_json(line) FROM shared_lines
WHERE +lesson_id IN chosen
ORDER BY 1;
