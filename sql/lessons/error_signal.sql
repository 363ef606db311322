-- reflect_error_signal(text): the signal for an error that a person gives as a log or a message.
-- One line that no parser knows is the message itself.
WITH parsed AS MATERIALIZED (
    SELECT reflect_signal('auto', ?1, 1) AS signal, trim(?1, char(9, 10, 13, 32)) AS text)
SELECT CASE
    WHEN text = '' THEN reflect_fail('error is empty; give a message or a log')
    WHEN json_array_length(signal, '$.errors') THEN signal
    WHEN instr(text, char(10)) OR length(text) > 1000
        THEN reflect_fail('error: no error was found in that log; give the one line that states it')
    ELSE json_set(signal, '$.errors[#]', json_object('message', text)) END
FROM parsed
