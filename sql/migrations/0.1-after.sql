-- Puts the rows of a 0.1 store into the new tables. adopt.sql then completes them.
INSERT INTO reflections (seq, id, task_description, draft, critique, lesson, outcome, pattern_id,
    tags, validation_count, contradiction_count, created_at, last_recalled)
SELECT seq, id, task_description, draft, critique, lesson, outcome, pattern_id,
    tags, validation_count, contradiction_count, created_at, last_recalled
FROM old_reflections;

INSERT INTO eval_signals (id, reflection_id, evaluator, passed, summary, errors_json)
SELECT id, reflection_id, evaluator, passed, summary, errors_json FROM old_signals
WHERE reflection_id IN (SELECT id FROM reflections);

INSERT INTO error_patterns (id, category, description, occurrences, first_seen, last_seen)
SELECT id, category, description, occurrences, first_seen, last_seen FROM old_patterns;

DROP TABLE old_signals;
DROP TABLE old_patterns;
DROP TABLE old_reflections;
