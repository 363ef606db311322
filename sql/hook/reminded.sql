-- Notes a reminder, and gives a row unless the conversation has had it in the last day.
DELETE FROM reminders WHERE shown_at < strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-1 day');

INSERT INTO reminders VALUES (:key, strftime('%Y-%m-%dT%H:%M:%fZ', 'now'))
ON CONFLICT DO NOTHING RETURNING key;
