-- Fills the outbox. Whatever changes a lesson's facts also updates its row in `reflections`.

CREATE TRIGGER outbox_new AFTER INSERT ON reflections BEGIN
    INSERT INTO outbox SELECT new.id, coalesce(max(change), 0) + 1 FROM outbox WHERE true
    ON CONFLICT DO UPDATE SET change = excluded.change;
END;

CREATE TRIGGER outbox_changed AFTER UPDATE ON reflections
WHEN old.last_recalled IS new.last_recalled BEGIN
    INSERT INTO outbox SELECT new.id, coalesce(max(change), 0) + 1 FROM outbox WHERE true
    ON CONFLICT DO UPDATE SET change = excluded.change;
END;

CREATE TRIGGER outbox_new_remedy AFTER INSERT ON remedy_log BEGIN
    INSERT INTO outbox SELECT new.id, coalesce(max(change), 0) + 1 FROM outbox WHERE true
    ON CONFLICT DO UPDATE SET change = excluded.change;
END;

CREATE TRIGGER outbox_changed_remedy AFTER UPDATE ON remedy_log BEGIN
    INSERT INTO outbox SELECT new.id, coalesce(max(change), 0) + 1 FROM outbox WHERE true
    ON CONFLICT DO UPDATE SET change = excluded.change;
END;
