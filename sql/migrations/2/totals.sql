-- Totals over the live lessons, so that `stats` costs the same however many there are. The kinds
-- are outcome, tag, day, and confidence: one row with the sum, in billionths so that it is exact.
CREATE TABLE lesson_totals (
    kind  TEXT NOT NULL,
    name  TEXT NOT NULL,
    total INTEGER NOT NULL,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;
CREATE INDEX reflections_by_time ON reflections (created_at) WHERE superseded_by IS NULL;

WITH live AS NOT MATERIALIZED (SELECT * FROM reflections WHERE superseded_by IS NULL)
INSERT INTO lesson_totals
SELECT 'outcome', outcome, count(*) FROM live GROUP BY 2
UNION ALL
SELECT 'day', substr(created_at, 1, 10), count(*) FROM live GROUP BY 2
UNION ALL
SELECT 'confidence', '', sum(CAST(confidence * 1e9 AS INT)) FROM live GROUP BY 2
UNION ALL
SELECT 'tag', lower(atom), count(*) FROM live, json_each(iif(json_valid(tags), tags, '[]'))
WHERE atom NOTNULL GROUP BY 2;
