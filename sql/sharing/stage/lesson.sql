SELECT shared_tags(reflect_sanitize_json(coalesce(:tags, '[]'))) AS tags;

-- A lesson can gather more tags than one write may bring, so a long list waits for the merge.
INSERT INTO incoming_lessons
SELECT * FROM reflect_prepare_lesson(:id, :task, coalesce(:critique, ''), :lesson, :outcome,
    iif(length(CAST(:tags AS BLOB)) <= 200, :tags, NULL), NULL, NULL, NULL, :pattern_id, NULL,
    :created_at, 1);

INSERT OR IGNORE INTO incoming_tags VALUES (:id, :tags);
