-- Gives a row only for a step that neither the hook nor an earlier `reflect learn` has seen. A fork
-- begins with copies of another conversation's steps, which are older than the fork itself.
INSERT OR IGNORE INTO past_steps
SELECT :conversation_hash, :key_hash
WHERE NOT EXISTS (SELECT 1 FROM past_steps WHERE key = :key_hash AND :time < :started_at);

SELECT 'new' WHERE changes()
    AND NOT EXISTS (SELECT 1 FROM hooked_conversations WHERE name = :conversation);
