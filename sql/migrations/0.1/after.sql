-- Puts the rows of a 0.1 store into the new tables. adopt.sql then completes them.
INSERT INTO reflections (seq, id, task_description, draft, critique, lesson, outcome, pattern_id,
    tags, validation_count, contradiction_count, created_at, last_recalled)
SELECT seq, coalesce(id, reflect_uuid7()), task_description, draft, critique, lesson, outcome,
    pattern_id, tags, validation_count, contradiction_count, created_at, last_recalled
FROM reflect_old_reflections;

-- A signal without a lesson was left by a delete, and goes the same way.
INSERT INTO eval_signals (id, reflection_id, evaluator, passed, summary, errors_json)
SELECT id, reflection_id, evaluator, passed, summary, errors_json FROM reflect_old_signals
WHERE reflection_id IN (SELECT id FROM reflections);

INSERT INTO error_patterns (id, category, description, occurrences, first_seen, last_seen)
SELECT id, reflect_sanitize(category), reflect_sanitize(description), occurrences, first_seen,
    last_seen
FROM reflect_old_patterns;

DROP TABLE reflect_old_signals;
DROP TABLE reflect_old_patterns;
DROP TABLE reflect_old_reflections;
