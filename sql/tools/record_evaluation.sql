-- Follows evaluate_output.sql. When the server only parsed, the command is null and there is :output.
INSERT INTO runs (command, directory, report, output, exit_code)
SELECT value ->> 'command', value ->> 'directory', value -> 'report', :output,
    CASE WHEN :output NOTNULL THEN :exit_code WHEN value ->> '$.report.passed' THEN 0 END
FROM json_each(:runs);
