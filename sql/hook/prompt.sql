-- The one lesson for :prompt, if any: a subject, to be said once a conversation, and the words.
-- A lesson at every prompt makes an agent worse, so this asks for more than recall does.
SELECT id AS subject,
    printf('A lesson recorded for a similar task (id %s, confidence %.2f): %!.520s%s',
        substr(id, -8), confidence, replace(lesson, char(10), ' '), caveat) AS text
FROM reflect_recall(:prompt, NULL, 1, 'project') WHERE is_clear;
