-- Removes what deleted lessons left behind in the search index and in unused parts of pages. A
-- TRUNCATE checkpoint must follow, to empty the write-ahead log.
--
-- 'optimize' would be quicker, but on SQLite 3.40 each one can add levels to the index, which is
-- taken for damaged once it has 2,000.
INSERT INTO reflections_fts (reflections_fts) VALUES ('rebuild');
VACUUM;
