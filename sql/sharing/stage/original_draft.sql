INSERT INTO incoming_drafts VALUES (:id, reflect_sanitize(:draft));
