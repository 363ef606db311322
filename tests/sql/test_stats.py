"""The `stats` view reads totals that triggers keep. They must equal a count of the lessons."""

import json
import random
import sqlite3
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from support import FIXTURES, connect, learn, rows, value


def assert_stats_count_the_lessons(db):
    live = rows(db, "SELECT * FROM reflections WHERE superseded_by IS NULL")
    tags = Counter(
        tag.lower() for each in live if each["tags"][0] == "[" for tag in json.loads(each["tags"])
    )
    week_ago = datetime.now(UTC) - timedelta(days=7)
    (stats,) = rows(db, "SELECT * FROM stats")
    assert stats["total_reflections"] == len(live)
    assert Counter(json.loads(stats["by_outcome"])) == Counter(each["outcome"] for each in live)
    assert [(each["tag"], each["count"]) for each in json.loads(stats["top_tags"])] == sorted(
        tags.items(), key=lambda pair: (-pair[1], pair[0])
    )[:10]
    mean = sum(each["confidence"] for each in live) / max(len(live), 1)
    assert stats["avg_confidence"] == pytest.approx(mean, abs=1e-4)
    assert stats["reflections_this_week"] == sum(
        datetime.fromisoformat(each["created_at"]) > week_ago for each in live
    )


def test_totals_follow_any_change_also_from_a_plain_shell(tmp_path):
    db = connect(tmp_path / "store.db")
    db.execute("SELECT reflect_init()")
    plain = sqlite3.connect(tmp_path / "store.db", isolation_level=None)
    plain.execute("PRAGMA synchronous = OFF")
    db.execute("PRAGMA synchronous = OFF")
    assert_stats_count_the_lessons(db)
    generator = random.Random(1)
    changes = [
        'UPDATE reflections SET tags = \'["DB", "new"]\'',
        "UPDATE reflections SET tags = 'db, tests'",
        "UPDATE reflections SET outcome = 'partial', confidence = 0.9",
        "UPDATE reflections SET confidence = 0.125",
        "UPDATE reflections SET superseded_by = 'another', confidence = 0.2",
        "UPDATE reflections SET superseded_by = NULL, confidence = 0.7",
        "DELETE FROM reflections",
    ]
    ids = []
    for number in range(150):
        if not ids or generator.random() < 0.3:
            age = timedelta(hours=generator.choice([1, 100, 167, 169, 400]))
            written = learn(
                db,
                f"{generator.getrandbits(32):x} {number}",
                tags=generator.sample(["db", "Tests", "ui", "build"], 2),
                outcome=generator.choice(["success", "failure"]),
                created_at=(datetime.now(UTC) - age).isoformat(),
            )
            ids.append(written["lesson_id"])
        else:
            plain.execute(generator.choice(changes) + " WHERE id = ?", [generator.choice(ids)])
        assert_stats_count_the_lessons(db)
    plain.execute("DELETE FROM reflections")
    assert value(db, "SELECT count(*) FROM lesson_totals WHERE kind = 'tag'") == 0


@pytest.mark.parametrize("version", ["0.1", "1"])
def test_a_migration_counts_the_lessons_that_were_there(db, version):
    db.executescript((FIXTURES / "stores" / f"{version}.sql").read_text())
    db.executescript("PRAGMA writable_schema = RESET; SELECT reflect_init()")
    assert value(db, "SELECT total_reflections FROM stats") > 0
    assert_stats_count_the_lessons(db)
