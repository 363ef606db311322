-- Editing lessons and their cues. The queries behind the reflect_ functions are in sql/lessons/.

CREATE TRIGGER lessons_update INSTEAD OF UPDATE ON lessons BEGIN
    SELECT RAISE(ABORT, 'only task, critique, lesson, outcome and tags can be changed')
    WHERE (new.id, new.pattern_id, new.confidence, new.validation_count, new.contradiction_count,
            new.project, new.created_at, new.last_recalled, new.draft, new.signals, new.supersedes)
        IS NOT (old.id, old.pattern_id, old.confidence, old.validation_count,
            old.contradiction_count, old.project, old.created_at, old.last_recalled, old.draft,
            old.signals, old.supersedes);
    INSERT INTO lesson_edits
    SELECT * FROM reflect_prepare_edits(old.id, new.task, new.critique, new.lesson, new.outcome, new.tags);
    INSERT INTO lesson_cues
    SELECT old.id, 'path', value, '', true FROM json_each(reflect_paths(new.lesson))
    WHERE new.lesson <> old.lesson ON CONFLICT DO NOTHING;
    INSERT INTO changed_lessons VALUES (old.id);
END;

CREATE VIEW cues AS
SELECT lesson_id, kind, value FROM lesson_cues WHERE is_set AND kind NOT IN ('error', 'path')
UNION ALL
SELECT lesson_id, 'error', message FROM lesson_errors WHERE fingerprint <> '';

CREATE TRIGGER cues_insert INSTEAD OF INSERT ON cues BEGIN
    INSERT INTO cue_changes SELECT * FROM reflect_prepare_cues(new.lesson_id, new.kind, new.value, 1);
    INSERT INTO changed_lessons VALUES (new.lesson_id);
END;

CREATE TRIGGER cues_delete INSTEAD OF DELETE ON cues BEGIN
    INSERT INTO cue_changes SELECT * FROM reflect_prepare_cues(old.lesson_id, old.kind, old.value, 0);
    INSERT INTO changed_lessons VALUES (old.lesson_id);
END;

-- This view and the next two hold nothing, like prepared_lessons.
CREATE VIEW cue_changes (id, kind, value, at, is_set, signal) AS SELECT 0, 0, 0, 0, 0, 0 WHERE 0;

CREATE TRIGGER cue_changes_insert INSTEAD OF INSERT ON cue_changes BEGIN
    INSERT INTO lesson_cues VALUES (new.id, new.kind, new.value, new.at, new.is_set)
    ON CONFLICT DO UPDATE SET changed_at = new.at, is_set = new.is_set;
    INSERT INTO eval_signals (reflection_id, evaluator, passed, summary, errors_json)
    SELECT new.id, new.signal ->> 'evaluator', 0, new.signal ->> 'summary', new.signal -> 'errors'
    WHERE new.signal NOTNULL AND NOT EXISTS (
        SELECT 1 FROM eval_signals
        WHERE reflection_id = new.id AND errors_json = new.signal -> 'errors');
END;

-- Takes the id of a lesson whose edits, signals, cues or successor have changed.
CREATE VIEW changed_lessons (id) AS SELECT 0 WHERE 0;

CREATE TRIGGER changed_lessons_insert INSTEAD OF INSERT ON changed_lessons BEGIN
    INSERT INTO lesson_edits
    SELECT id, field, '', CASE field WHEN 'task' THEN task_description WHEN 'critique' THEN critique
        WHEN 'lesson' THEN lesson WHEN 'outcome' THEN outcome ELSE tags END
    FROM reflections JOIN lesson_edits ON lesson_id = id WHERE id = new.id
    GROUP BY field HAVING min(edited_at) <> '';
    INSERT INTO settled_lessons SELECT * FROM reflect_prepare_settled(new.id);
END;

CREATE VIEW settled_lessons (id, task, critique, lesson, outcome, tags, terms, wording_key, vector,
    line, links, is_guard) AS
SELECT 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 WHERE 0;

CREATE TRIGGER settled_lessons_insert INSTEAD OF INSERT ON settled_lessons BEGIN
    UPDATE reflections SET (task_description, critique, lesson, outcome, tags, terms, wording_key)
        = (new.task, new.critique, new.lesson, new.outcome, new.tags, new.terms, new.wording_key)
    WHERE id = new.id;

    DELETE FROM lesson_vectors
    WHERE new.vector NOTNULL AND lesson_seq = (SELECT seq FROM reflections WHERE id = new.id);
    INSERT INTO lesson_vectors (lesson_seq, model, vector)
    SELECT seq, reflect_model_name(), new.vector FROM reflections
    WHERE id = new.id AND length(new.vector);

    DELETE FROM lesson_errors
    WHERE lesson_id IN (SELECT value FROM json_each(new.line)) AND (lesson_id <> new.id
        OR fingerprint NOT IN (SELECT value ->> 0 FROM json_each(new.links)));
    INSERT INTO lesson_errors (lesson_id, fingerprint, pattern_id, message)
    SELECT new.id, value ->> 0, value ->> 1, value ->> 2 FROM json_each(new.links) WHERE true
    ON CONFLICT DO UPDATE SET pattern_id = excluded.pattern_id WHERE fingerprint = '';
END;

-- This project's live lessons that name a path which is gone from the checkout.
CREATE VIEW stale_lessons AS
SELECT id, lesson, min(value) AS missing_path FROM lesson_cues JOIN reflections ON id = lesson_id
WHERE kind = 'path' AND is_set AND superseded_by ISNULL
    AND (at_home OR coalesce(project = reflect_project(), 1))
    AND reflect_missing_path(json_array(value), lesson) NOTNULL
GROUP BY id;
