"""How `reflect stats` and `reflect report` grow with the store, in processor time.

Rows go straight into the tables. A store has as many incidents and mistakes as lessons, and they
share 200 errors, so that each error has many of each."""

import resource
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from support import CLI, connect

FILL = """
PRAGMA synchronous = OFF; PRAGMA cache_size = -500000; SELECT reflect_init(); BEGIN;
CREATE TEMP TABLE n AS WITH RECURSIVE r (i) AS (
    SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < {size})
SELECT i, strftime('%Y-%m-%dT%H:%M:%fZ', julianday() - 365.0 * (1 - 1.0 * i / {size})) AS at FROM r;
INSERT INTO reflections
    (id, task_description, critique, lesson, outcome, tags, created_at, wording_key, draft)
SELECT printf('%08d', i), 'a task', '', 'Lesson ' || i, 'failure', json_array('t' || (i % 50)), at,
    i, '' FROM n;
INSERT INTO lesson_errors (lesson_id, fingerprint, message)
SELECT printf('%08d', i), i % 200, 'an error' FROM n;
INSERT INTO incidents (fingerprint, evaluator, file, message, opened_at, last_seen, closed_at)
SELECT i % 200, 'tsc', i % 70, 'an error', at, at, at FROM n;
INSERT INTO mistakes (conversation, fingerprint, error, met_at, is_repeat, is_answered)
SELECT i / 4, i % 200, 'an error', at, i > 200, i % 2 FROM n;
COMMIT;
"""


def milliseconds(project: str, *words: str) -> float:
    def so_far() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = so_far()
    subprocess.run([CLI, *words], cwd=project, check=True, stdout=subprocess.DEVNULL)
    return 1000 * (so_far() - start)


def main() -> None:
    print("| Lessons | `stats`, ms | `report`, ms |\n|---|---|---|")
    for size in map(int, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as project:
            (Path(project) / ".reflect").mkdir()
            with closing(connect(Path(project) / ".reflect/reflect.db")) as db:
                db.executescript(FILL.format(size=size))
            stats = min(milliseconds(project, "stats") for _ in range(5))
            report = milliseconds(project, "report", "--output", "-")
        print(f"| {size:,} | {stats:.1f} | {report:.0f} |")


if __name__ == "__main__":
    main()
