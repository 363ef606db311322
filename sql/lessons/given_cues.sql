-- reflect_given_cues(errors, files, guards, always): the cues in a tool's or a command's arguments,
-- of which the first three are JSON arrays. A kind that is given as empty or false has a NULL value.
SELECT 'error', value FROM json_each(?1) WHERE trim(value) <> ''
UNION ALL
-- A client that sent one string has had it split at each comma, also within braces.
SELECT 'files', group_concat(value, ',') FROM json_each(?2) HAVING ?2 NOTNULL
UNION ALL
SELECT 'guard', value FROM (SELECT 1 WHERE ?3 NOTNULL) LEFT JOIN json_each(?3)
UNION ALL
SELECT 'always', iif(?4, '', NULL) WHERE ?4 NOTNULL
