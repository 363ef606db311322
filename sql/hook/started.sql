-- Notes a start, and gives a row unless another hook has just noted the same one.
INSERT INTO reminders VALUES (:key, strftime('%Y-%m-%dT%H:%M:%fZ', 'now'))
ON CONFLICT DO UPDATE SET shown_at = excluded.shown_at
WHERE shown_at < strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-5 seconds')
RETURNING key;
