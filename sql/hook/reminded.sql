-- Notes a reminder. :is_new stays unset when the conversation has had it already.
DELETE FROM reminders WHERE shown_at < strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-1 day');

INSERT INTO reminders VALUES (:key, strftime('%Y-%m-%dT%H:%M:%fZ', 'now'))
ON CONFLICT DO NOTHING RETURNING 1 AS is_new;
