-- Gives a row when the store has a run of :project. Works on every format.
SELECT id FROM run_log WHERE project = :project ORDER BY id DESC LIMIT 1;
