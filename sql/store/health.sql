-- For `reflect doctor`: "ok" or the first fault, and then what the store holds.
PRAGMA integrity_check(1);

SELECT printf('%d lesson(s), %d open incident(s)', (SELECT count(*) FROM lessons),
    (SELECT count(*) FROM incidents WHERE closed_at ISNULL));
