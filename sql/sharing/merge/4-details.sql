-- Wordings, signals, edits, cues and votes.

-- A wording may move here from another lesson.
INSERT OR IGNORE INTO reflect_marks
SELECT 'changed', lesson_id
FROM reflect_incoming CROSS JOIN merged_writes m ON m.id = line ->> 'write_id'
WHERE kind = 'wording';

INSERT INTO merged_writes (id, lesson_id, project, created_at, task, critique, lesson)
SELECT line ->> 'write_id' AS write_id, id, reflect_project(), line ->> 'created_at',
    line ->> 'task', line ->> 'critique', line ->> 'lesson'
FROM reflect_incoming
WHERE kind = 'wording' AND write_id NOT IN (SELECT id FROM reflections)
    AND write_id NOT IN forgotten
ORDER BY 4, 2, 7, 5, 6
ON CONFLICT DO UPDATE SET (created_at, lesson_id, lesson, task, critique)
    = (excluded.created_at, excluded.lesson_id, excluded.lesson, excluded.task, excluded.critique)
WHERE (created_at, lesson_id, lesson, task, critique)
    > (excluded.created_at, excluded.lesson_id, excluded.lesson, excluded.task, excluded.critique);

INSERT INTO reflect_counts VALUES ('wordings', changes());

INSERT INTO eval_signals (reflection_id, evaluator, passed, undecided, summary, errors_json)
SELECT id, line ->> 'evaluator', line ->> 'passed' IS 1, line ->> 'passed' IS NULL,
    line ->> 'summary', line -> 'errors'
FROM reflect_incoming WHERE kind = 'signal' GROUP BY line;

INSERT INTO reflect_counts VALUES ('signals', changes());

INSERT INTO lesson_edits (lesson_id, field, edited_at, value)
SELECT id, line ->> 'field', line ->> 'created_at', line ->> 'value' FROM reflect_incoming
WHERE kind = 'edit'
ON CONFLICT DO NOTHING;

INSERT INTO reflect_counts VALUES ('edits', changes());

INSERT INTO lesson_cues (lesson_id, kind, value, changed_at, is_set)
SELECT id, line ->> 'cue', line ->> 'value', line ->> 'created_at', line ->> 'is_set'
FROM reflect_incoming WHERE kind = 'cue' ORDER BY 4 DESC, 5 DESC
ON CONFLICT DO UPDATE SET changed_at = excluded.changed_at, is_set = excluded.is_set
WHERE (changed_at, is_set) < (excluded.changed_at, excluded.is_set);

INSERT INTO reflect_counts VALUES ('cues', changes());

-- Of two ballots with one id the heavier stands: they are totals from two copies of a 0.1 store.
INSERT OR IGNORE INTO reflect_marks
SELECT 'recount', value FROM reflect_incoming i CROSS JOIN ballots b ON b.id = line ->> 'vote_id'
CROSS JOIN json_each(json_array(i.id, b.lesson_id))
WHERE kind = 'vote';

INSERT INTO ballots (id, weight, created_at, lesson_id, helpful, source)
SELECT line ->> 'vote_id', line ->> 'weight', line ->> 'created_at', id, line ->> 'helpful',
    line ->> 'source'
FROM reflect_incoming WHERE kind = 'vote' ORDER BY 2 DESC, 3 DESC, 4 DESC, 5 DESC, 6 DESC
ON CONFLICT DO UPDATE SET (weight, created_at, lesson_id, helpful, source)
    = (excluded.weight, excluded.created_at, excluded.lesson_id, excluded.helpful, excluded.source)
WHERE (weight, strftime('%Y-%m-%dT%H:%M:%fZ', created_at), lesson_id, helpful, source)
    < (excluded.weight, excluded.created_at, excluded.lesson_id, excluded.helpful, excluded.source);

INSERT INTO reflect_counts VALUES ('votes', changes());

-- The trigger on ballots only adds.
UPDATE reflections SET (validation_count, contradiction_count, confidence) = (
    SELECT good, bad, reflect_confidence(good, bad) FROM (
        SELECT total(weight * helpful) AS good, total(weight * (1 - helpful)) AS bad
        FROM ballots WHERE lesson_id = reflections.id))
WHERE id IN (SELECT id FROM reflect_marks WHERE mark = 'recount');
