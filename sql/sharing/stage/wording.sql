INSERT INTO incoming_wordings
VALUES (:write_id, :id, :created_at, reflect_sanitize(:task),
    reflect_sanitize(coalesce(:critique, '')), reflect_sanitize(:lesson));
