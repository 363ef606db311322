-- For `reflect doctor`. The pragma sets :integrity_check to "ok" or to the first fault.
PRAGMA integrity_check(1);

SELECT printf('%d lesson(s), %d open incident(s)', (SELECT count(*) FROM lessons),
    (SELECT count(*) FROM incidents WHERE closed_at ISNULL)) AS contents;
