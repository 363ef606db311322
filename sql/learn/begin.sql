-- The conversations that the hook saw. The runs of `reflect learn` have keys that begin with "past:".
CREATE TEMP TABLE IF NOT EXISTS hooked_conversations (name TEXT PRIMARY KEY) WITHOUT ROWID;

INSERT OR IGNORE INTO hooked_conversations
SELECT conversation FROM runs WHERE conversation NOTNULL AND coalesce(key, '') NOT GLOB 'past:*';
