-- Leaves in reflect_incoming only what is news to this store. In all of these files, wherever two
-- values compete a fixed order of the values picks one, so the order of imports does not matter.

-- Erasures. This first statement writes, so that it waits for the lock.
INSERT INTO forgotten SELECT id FROM reflect_incoming WHERE kind = 'erased' ON CONFLICT DO NOTHING;

INSERT OR IGNORE INTO reflect_marks SELECT 'erased', id FROM reflect_incoming WHERE kind = 'erased';

INSERT INTO reflect_counts SELECT 'erased', count(*) FROM reflect_marks m
WHERE mark = 'erased' AND (id IN (SELECT id FROM reflections) OR id IN (SELECT id FROM merged_writes)
    OR id IN (SELECT id FROM remedy_log)
    OR EXISTS (SELECT 1 FROM loose_facts WHERE lesson_id = m.id AND kind <> 'erased'));

-- Its errors may hold the secret too, so its successors lose them.
WITH RECURSIVE heirs (id) AS (
    SELECT id FROM reflect_marks WHERE mark = 'erased'
    UNION SELECT superseded_by FROM heirs CROSS JOIN reflections USING (id))
INSERT OR IGNORE INTO reflect_marks SELECT 'changed', id FROM heirs
WHERE (SELECT count FROM reflect_counts WHERE name = 'erased')
UNION SELECT 'changed', lesson_id FROM reflect_marks CROSS JOIN merged_writes USING (id)
WHERE mark = 'erased';

DELETE FROM lesson_errors WHERE lesson_id IN (SELECT id FROM reflect_marks WHERE mark = 'changed');

UPDATE reflections SET superseded_by = NULL
WHERE id IN (SELECT id FROM reflect_marks WHERE mark = 'erased');

DELETE FROM reflections WHERE id IN (SELECT id FROM reflect_marks WHERE mark = 'erased');
DELETE FROM merged_writes WHERE id IN (SELECT id FROM reflect_marks WHERE mark = 'erased');
DELETE FROM remedy_log WHERE id IN (SELECT id FROM reflect_marks WHERE mark = 'erased');
DELETE FROM loose_facts
WHERE lesson_id IN (SELECT id FROM reflect_marks WHERE mark = 'erased') AND kind <> 'erased';

-- A rule that a lesson here already states brings it only its cues.
UPDATE reflect_incoming SET id = same.lesson_id FROM (
    SELECT v.id AS rule_id, min(r.id) AS lesson_id FROM reflect_versions v
    CROSS JOIN reflections r ON wording_key = reflect_wording_key(v.lesson)
    WHERE origin = 'rule' AND v.id NOT IN (SELECT id FROM reflections)
        AND reflect_is_ours(project, at_home)
    GROUP BY v.id) same
WHERE origin = 'rule' AND id = same.rule_id;

INSERT INTO reflect_counts SELECT 'forgotten', count(DISTINCT id) FROM reflect_incoming
WHERE id IN forgotten AND kind <> 'erased'
    AND id NOT IN (SELECT id FROM reflect_marks WHERE mark = 'erased');

DELETE FROM reflect_incoming WHERE id IN forgotten AND kind <> 'erased';

-- In a store that serves many projects, a lesson that another of them holds becomes this one's too,
-- in the way that a repeated write would. The id keeps that write out of exports.
INSERT INTO reflect_marks
SELECT DISTINCT 'adopted', id FROM reflect_incoming CROSS JOIN reflections r USING (id)
WHERE kind = 'lesson' AND NOT reflect_is_ours(project, at_home) AND NOT EXISTS (
    SELECT 1 FROM merged_writes m WHERE lesson_id = r.id AND m.project = reflect_project());

INSERT INTO merged_writes (id, lesson_id, project, created_at, task, critique, lesson)
SELECT id || '@' || reflect_digest(reflect_project()), id, reflect_project(), created_at,
    task_description, critique, lesson
FROM reflect_marks CROSS JOIN reflections USING (id) WHERE mark = 'adopted';

INSERT INTO reflect_counts VALUES ('lessons', changes());

DELETE FROM reflect_incoming
WHERE kind = 'lesson' AND origin = 'rule' AND (id IN (SELECT id FROM reflections) OR rowid NOT IN (
    SELECT min(rowid) FROM reflect_incoming WHERE kind = 'lesson' GROUP BY id));

-- Facts that waited for their lesson.
INSERT INTO reflect_marks
SELECT DISTINCT 'arrived', id FROM reflect_incoming
WHERE id IN (SELECT lesson_id FROM loose_facts)
    AND (kind = 'lesson' OR id IN (SELECT id FROM reflections));

INSERT INTO reflect_incoming
SELECT kind, id, line, 'line' FROM reflect_marks CROSS JOIN loose_facts ON lesson_id = id
WHERE mark = 'arrived' AND kind <> '';

DELETE FROM loose_facts
WHERE lesson_id IN (SELECT id FROM reflect_marks WHERE mark = 'arrived') AND kind <> '';

-- What is known already. A vote, the commonest fact, is looked up without exporting its lesson,
-- unless that is a row from 0.1, whose votes are only totals.
DELETE FROM reflect_incoming AS i WHERE kind = 'vote' AND EXISTS (
    SELECT 1 FROM ballots b WHERE b.id = line ->> 'vote_id'
        AND (lesson_id, helpful, source, weight, strftime('%Y-%m-%dT%H:%M:%fZ', created_at))
        = (i.id, line ->> 'helpful', line ->> 'source', line ->> 'weight', line ->> 'created_at'));

DELETE FROM reflect_incoming WHERE line IN (
    SELECT known.line FROM reflect_export(0, (
        SELECT json_group_array(DISTINCT id) FROM reflect_incoming i
        WHERE kind <> 'vote'
            OR NOT EXISTS (SELECT 1 FROM reflections WHERE id = i.id AND wording_key NOTNULL))) known);
