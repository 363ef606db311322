-- Gives a row only for a step that neither the hook nor an earlier `reflect learn` has seen. A fork
-- begins with copies of another conversation's steps, which keep their keys, times and commands.
-- A key alone does not tell, because some models number the calls of each conversation from 0.
INSERT OR IGNORE INTO past_steps
SELECT :conversation_hash, :key_hash, :content_hash
WHERE NOT EXISTS (SELECT 1 FROM past_steps WHERE key = :key_hash AND content = :content_hash);

SELECT 'new' WHERE changes()
    AND NOT EXISTS (SELECT 1 FROM hooked_conversations WHERE name = :conversation)
    AND NOT EXISTS (
        SELECT 1 FROM runs WHERE key = substr(:key, length('past:') + 1)
            AND abs(unixepoch(created_at) - unixepoch(:time)) < 60);
