-- The lessons for :file: a subject, to be said once a conversation, and the words.
SELECT id AS subject,
    printf('A lesson recorded for files that match `%s` (id %s): %!.600s%s',
        cue, substr(id, -8), replace(lesson, char(10), ' '), caveat) AS text
FROM reflect_cued_lessons('files', :file);
