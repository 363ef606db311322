-- The agent has dropped a conversation's context, and with it what the hook said there.
DELETE FROM reminders WHERE key BETWEEN :first_key AND :first_key + (:key_count - 1);
