-- Reading, storing, rating and forgetting lessons.

-- Superseded lessons too. A lesson's signals include those of the lessons that it replaced.
CREATE VIEW all_lessons AS
SELECT id, task_description AS task, critique, lesson, outcome, tags, pattern_id, confidence,
    validation_count, contradiction_count, project, created_at, last_recalled, draft,
    (SELECT json_group_array(json_object(
            'evaluator', evaluator,
            'passed', json(CASE WHEN undecided THEN 'null' WHEN passed THEN 'true' ELSE 'false' END),
            'summary', summary,
            'errors', json(errors_json)))
        FROM (
            WITH RECURSIVE line (id) AS (
                SELECT r.id UNION SELECT o.id FROM line, reflections o ON o.superseded_by = line.id)
            SELECT *, min(s.id) AS first FROM line CROSS JOIN eval_signals s ON reflection_id = line.id
            GROUP BY evaluator, passed, summary, errors_json ORDER BY first)) AS signals,
    (SELECT max(id) FROM reflections WHERE superseded_by = r.id) AS supersedes,
    superseded_by, author
FROM reflections r;

CREATE VIEW lessons AS
SELECT id, task, critique, lesson, outcome, tags, pattern_id, confidence, validation_count,
    contradiction_count, project, created_at, last_recalled, draft, signals, supersedes
FROM all_lessons WHERE superseded_by IS NULL;

CREATE VIEW lesson_writes AS
SELECT id AS write_id, id AS lesson_id, 0 AS is_duplicate, similar FROM reflections
UNION ALL
SELECT id, lesson_id, 1, '[]' FROM merged_writes;

-- For each write, the live lessons that it resembles, as the tools report them.
CREATE VIEW similar_lessons AS
SELECT id AS write_id,
    (SELECT json_group_array(json_object('id', other.id, 'lesson', other.lesson))
        FROM json_each(r.similar) CROSS JOIN reflections other ON other.id = value
        WHERE other.superseded_by IS NULL) AS lessons
FROM reflections r;

CREATE TRIGGER lessons_insert INSTEAD OF INSERT ON lessons BEGIN
    INSERT INTO prepared_lessons
    SELECT * FROM reflect_prepare_lesson(new.id, new.task, new.critique, new.lesson, new.outcome,
        new.tags, new.draft, new.signals, new.supersedes, new.pattern_id, new.project,
        new.created_at);
END;

-- Holds nothing: it lets one trigger use each column of reflect_prepare_lesson many times. That
-- function has checked everything, since a caller's OR IGNORE would override constraints here.
-- `is_news` is false for an import, which counts its occurrences by itself.
CREATE VIEW prepared_lessons (write_id, lesson_id, task, critique, lesson, outcome, tags, draft,
    signals, errors, pattern_id, supersedes, project, created_at, terms, similar, model, vector,
    wording_key, at_home, is_news) AS
SELECT 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 WHERE 0;

CREATE TRIGGER prepared_lessons_insert INSTEAD OF INSERT ON prepared_lessons BEGIN
    -- A repeated write may add to tags that were edited, and bring back an error that was unlinked.
    INSERT INTO lesson_edits
    SELECT e.* FROM reflections r
    CROSS JOIN reflect_prepare_edits(id, task_description, critique, lesson, outcome, new.tags) e
    WHERE id = new.lesson_id AND field = 'tags'
        AND EXISTS (SELECT 1 FROM lesson_edits WHERE lesson_id = id AND field = 'tags');
    UPDATE lesson_cues SET is_set = true, changed_at = max(changed_at, new.created_at)
    WHERE lesson_id = new.lesson_id AND kind = 'error' AND NOT is_set
        AND value IN (SELECT link.value ->> 'fingerprint' FROM json_each(new.errors) link);

    INSERT INTO reflections (id, task_description, critique, lesson, outcome, tags, draft,
        pattern_id, project, at_home, created_at, wording_key, terms, similar)
    VALUES (new.lesson_id, new.task, new.critique, new.lesson, new.outcome, new.tags, new.draft,
        coalesce(new.pattern_id, (SELECT pattern_id FROM reflections WHERE id = new.supersedes)),
        new.project, new.at_home, new.created_at, new.wording_key, new.terms, new.similar)
    ON CONFLICT (id) DO UPDATE SET
        tags = excluded.tags,
        terms = excluded.terms,
        pattern_id = coalesce(pattern_id, excluded.pattern_id),
        draft = iif(draft = '', excluded.draft, draft),
        merge_count = merge_count + 1;

    INSERT INTO merged_writes (id, lesson_id, project, created_at, task, critique, lesson)
    SELECT new.write_id, new.lesson_id, new.project, new.created_at, new.task, new.critique,
        new.lesson
    WHERE new.write_id <> new.lesson_id;

    UPDATE reflections SET superseded_by = new.lesson_id
    WHERE id = new.supersedes AND superseded_by IS NULL;

    INSERT INTO lesson_vectors (lesson_seq, model, vector)
    SELECT seq, new.model, new.vector FROM reflections
    WHERE id = new.lesson_id AND new.vector IS NOT NULL;

    INSERT INTO eval_signals (reflection_id, evaluator, passed, undecided, summary, errors_json)
    SELECT new.lesson_id, value ->> 'evaluator', value ->> 'passed' IS 1,
        value ->> 'passed' IS NULL, value ->> 'summary', value -> 'errors'
    FROM json_each(new.signals)
    WHERE NOT EXISTS (
        SELECT 1 FROM eval_signals
        WHERE reflection_id = new.lesson_id AND evaluator = value ->> 'evaluator'
            AND errors_json = value -> 'errors');

    INSERT INTO lesson_errors (lesson_id, fingerprint, pattern_id, message)
    SELECT new.lesson_id, value ->> 'fingerprint', value ->> 'pattern_id', value ->> 'message'
    FROM json_each(new.errors) WHERE true
    ON CONFLICT DO NOTHING;

    -- A replacement starts with the cues of the lesson that it replaces.
    INSERT INTO lesson_cues
    SELECT new.lesson_id, kind, value, new.created_at, true FROM lesson_cues
    WHERE lesson_id = new.supersedes AND is_set AND kind NOT IN ('error', 'path')
    UNION ALL
    SELECT new.lesson_id, 'path', value, '', true FROM json_each(reflect_paths(new.lesson))
    WHERE new.is_news
    ON CONFLICT DO NOTHING;

    -- A pattern that a fresh incident or the replaced lesson has counted is not counted again.
    INSERT INTO new_occurrences (pattern_id, category, description, event, project, created_at)
    SELECT value ->> 'pattern_id', value ->> 'category', value ->> 'description', new.write_id,
        new.project, new.created_at
    FROM json_each(new.errors)
    WHERE new.is_news AND value ->> 'pattern_id' IS NOT NULL
    GROUP BY 1
    HAVING NOT max(EXISTS (
        SELECT 1 FROM lesson_errors
        WHERE lesson_id = new.supersedes AND fingerprint = value ->> 'fingerprint'
    ) OR EXISTS (
        SELECT 1 FROM unreflected_incidents
        WHERE fingerprint = value ->> 'fingerprint' AND +checkout IS reflect_checkout()
            AND opened_at <= new.created_at
            AND julianday(active_at) > julianday(new.created_at) - 1));

    UPDATE incidents SET lesson_id = new.lesson_id
    WHERE new.is_news AND id IN (
        SELECT max(i.id) FROM json_each(new.errors) CROSS JOIN unreflected_incidents i
        WHERE fingerprint = value ->> 'fingerprint' AND +checkout IS reflect_checkout()
            AND opened_at <= new.created_at
            AND julianday(active_at) > julianday(new.created_at) - 1
        GROUP BY fingerprint);

    INSERT INTO changed_lessons SELECT new.lesson_id WHERE new.supersedes NOTNULL;
END;

CREATE TRIGGER lessons_delete INSTEAD OF DELETE ON lessons BEGIN
    DELETE FROM reflections WHERE id = old.id;
END;

CREATE TRIGGER all_lessons_delete INSTEAD OF DELETE ON all_lessons BEGIN
    DELETE FROM reflections WHERE id = old.id;
END;

CREATE VIEW votes AS
SELECT lesson_id, helpful, source, weight, created_at FROM ballots;

CREATE TRIGGER votes_insert INSTEAD OF INSERT ON votes BEGIN
    SELECT RAISE(ABORT, 'no lesson has that id')
    WHERE NOT EXISTS (SELECT 1 FROM reflections WHERE id = new.lesson_id);
    SELECT RAISE(ABORT, 'helpful must be 1 or 0') WHERE new.helpful IS NOT 1 AND new.helpful IS NOT 0;
    SELECT RAISE(ABORT, 'source must be explicit or automatic')
    WHERE new.source NOT IN ('explicit', 'automatic');
    SELECT RAISE(ABORT, 'created_at must be a time such as 2026-03-14T09:26:53Z')
    WHERE julianday(coalesce(new.created_at, 'now')) IS NULL;

    INSERT INTO ballots (id, lesson_id, helpful, source, created_at)
    VALUES (lower(hex(randomblob(16))), new.lesson_id, new.helpful,
        coalesce(new.source, 'explicit'),
        strftime('%Y-%m-%dT%H:%M:%fZ', coalesce(new.created_at, 'now')));
END;
