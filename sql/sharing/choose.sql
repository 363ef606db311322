-- The lessons that belong to this project, as recall sees it, or with :everything all of them.
CREATE TEMP TABLE chosen (id TEXT PRIMARY KEY) WITHOUT ROWID;

INSERT OR IGNORE INTO chosen
SELECT id FROM reflections
WHERE :everything OR project IS NULL OR project = reflect_project() OR (at_home AND :at_home)
    OR id IN (SELECT lesson_id FROM merged_writes WHERE project = reflect_project());
