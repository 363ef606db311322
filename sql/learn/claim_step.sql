-- Changes a row only for a step that neither the hook nor an earlier `reflect learn` has seen.
INSERT OR IGNORE INTO past_steps
SELECT :conversation_hash, :key_hash
WHERE NOT EXISTS (SELECT 1 FROM hooked_conversations WHERE name = :conversation);
