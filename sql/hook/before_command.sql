-- The guards that :command meets: a subject, to be said once a conversation, and the reason to give.
SELECT 'guard:' || id AS subject,
    printf('Not run, because of a lesson recorded for commands that begin with `%s` (id %s): %!.600s%s'
        || char(10) || 'If it does not apply here, run the same command again and it will go through.',
        cue, substr(id, -8), replace(lesson, char(10), ' '), caveat) AS text
FROM reflect_cued_lessons('guard', :command);
