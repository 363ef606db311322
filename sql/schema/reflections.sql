-- Keeps the search index, the vote totals and a lesson's other rows in step with `reflections`.
-- These need no extension. The Rust 0.1 server expects the names of the first three.

CREATE TRIGGER reflections_ai AFTER INSERT ON reflections BEGIN
    INSERT INTO reflections_fts (rowid, task_description, critique, lesson, tags, terms)
    VALUES (new.seq, new.task_description, new.critique, new.lesson, new.tags, new.terms);
END;

CREATE TRIGGER reflections_au
AFTER UPDATE OF task_description, critique, lesson, tags, terms ON reflections
WHEN (old.task_description, old.critique, old.lesson, old.tags, old.terms)
    IS NOT (new.task_description, new.critique, new.lesson, new.tags, new.terms)
BEGIN
    INSERT INTO reflections_fts
        (reflections_fts, rowid, task_description, critique, lesson, tags, terms)
    VALUES ('delete', old.seq, old.task_description, old.critique, old.lesson, old.tags, old.terms);
    INSERT INTO reflections_fts (rowid, task_description, critique, lesson, tags, terms)
    VALUES (new.seq, new.task_description, new.critique, new.lesson, new.tags, new.terms);
END;

CREATE TRIGGER reflections_ad AFTER DELETE ON reflections BEGIN
    INSERT INTO reflections_fts
        (reflections_fts, rowid, task_description, critique, lesson, tags, terms)
    VALUES ('delete', old.seq, old.task_description, old.critique, old.lesson, old.tags, old.terms);
    INSERT INTO forgotten (id)
    SELECT old.id UNION SELECT id FROM merged_writes WHERE lesson_id = old.id
    ON CONFLICT DO NOTHING;
    -- Its successor goes on answering its errors.
    UPDATE eval_signals SET reflection_id = old.superseded_by
    WHERE reflection_id = old.id AND old.superseded_by IN (SELECT id FROM reflections);
    INSERT INTO lesson_cues SELECT id, kind, value, changed_at, is_set FROM lesson_cues, reflections
    WHERE lesson_id = old.id AND kind = 'error' AND id = old.superseded_by ON CONFLICT DO NOTHING;
    DELETE FROM lesson_cues WHERE lesson_id = old.id;
    DELETE FROM lesson_edits WHERE lesson_id = old.id;
    DELETE FROM loose_facts WHERE lesson_id = old.id;
    DELETE FROM merged_writes WHERE lesson_id = old.id;
    DELETE FROM supersessions WHERE lesson_id = old.id;
    DELETE FROM eval_signals WHERE reflection_id = old.id;
    DELETE FROM lesson_errors WHERE lesson_id = old.id;
    DELETE FROM lesson_vectors WHERE lesson_seq = old.seq;
    DELETE FROM ballots WHERE lesson_id = old.id;
END;

CREATE TRIGGER ballots_count AFTER INSERT ON ballots BEGIN
    UPDATE reflections SET
        validation_count = validation_count + new.weight * new.helpful,
        contradiction_count = contradiction_count + new.weight * (1 - new.helpful),
        confidence = (validation_count + new.weight * new.helpful + 1.0)
            / (validation_count + contradiction_count + new.weight + 2)
    WHERE id = new.lesson_id;
END;
