-- Needs the write lock, so that no guard is stored between the look and the mark.
SELECT reflect_mark_unguarded() WHERE NOT EXISTS (
    SELECT 1 FROM lesson_cues CROSS JOIN reflections ON id = lesson_id
    WHERE kind = 'guard' AND is_set AND superseded_by ISNULL);
