-- Gives a row if this reminder is noted.
SELECT key FROM reminders WHERE key = :key;
