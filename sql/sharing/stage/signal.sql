SELECT CASE :passed WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE 'null' END AS passed;

-- This also checks the errors.
INSERT INTO incoming_errors
SELECT :id, fingerprint, pattern_id, message, severity FROM reflect_errors(json_object(
    'evaluator', :evaluator, 'passed', json(:passed), 'errors', json(:errors)));

INSERT INTO incoming_signals
VALUES (:id, reflect_sanitize(:evaluator), :passed,
    shared_text(reflect_sanitize(coalesce(:summary, '')), reflect_project(), reflect_checkout()),
    shared_errors(reflect_sanitize_json(:errors), reflect_project(), reflect_checkout()));
