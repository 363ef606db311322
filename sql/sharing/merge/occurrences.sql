-- A lesson from elsewhere counts once for its pattern, on the day it was written, as it would if it
-- were written here or migrated. One that got its pattern here was counted then. This runs before
-- the lessons are added.
INSERT INTO new_occurrences (pattern_id, category, description, event, project, created_at)
SELECT pattern_id, errors ->> '$[0].category', errors ->> '$[0].description', 'import ' || lesson_id,
    project, min(created_at)
FROM incoming_lessons
WHERE pattern_id IS NOT NULL AND lesson_id NOT IN forgotten
    AND (lesson_id NOT IN (SELECT id FROM reflections WHERE pattern_id IS NOT NULL)
        OR 'import ' || lesson_id IN (SELECT event FROM pattern_occurrences))
    AND json_array('import ' || lesson_id, pattern_id) NOT IN (
        SELECT json_array(event, pattern_id) FROM pattern_occurrences)
GROUP BY lesson_id, pattern_id;
