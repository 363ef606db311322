-- Forgets one reminder, or all of a conversation's. Gives a row if there was any.
DELETE FROM reminders WHERE key BETWEEN :first_key AND :first_key + (:key_count - 1) RETURNING key;
