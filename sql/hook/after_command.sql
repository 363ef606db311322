-- What a run would change, and what to say about it. This only reads, so that a locked store still
-- answers. Inserting the row into prepared_runs records the run.
SELECT * FROM reflect_prepare_run(:command, :output, :exit_code, :time, NULL, :directory,
    :conversation, :key, NULL, :report, :cut, :audience);
