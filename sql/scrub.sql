-- Removes what deleted lessons left behind in the search index and in unused parts of pages. A
-- TRUNCATE checkpoint must follow, to empty the write-ahead log.
INSERT INTO reflections_fts (reflections_fts) VALUES ('optimize');
VACUUM;
