import json
import sqlite3
import uuid

import pytest
from support import failure, learn, recalled, rows, value

UNWRAP = "called `Result::unwrap()` on an `Err` value: ParseIntError { kind: InvalidDigit }"


def test_a_lesson_reads_back_with_its_defaults(store):
    store.execute(
        "INSERT INTO lessons (task, critique, lesson, outcome)"
        " VALUES ('t', 'c', 'Do it', 'Failure')"
    )
    (lesson,) = rows(store, "SELECT * FROM lessons")
    assert uuid.UUID(lesson.pop("id")).version == 7
    assert value(store, "SELECT abs(julianday(?) - julianday()) < 1", lesson.pop("created_at"))
    assert lesson == {
        "task": "t",
        "critique": "c",
        "lesson": "Do it",
        "outcome": "failure",
        "tags": "[]",
        "pattern_id": None,
        "confidence": 0.5,
        "validation_count": 0,
        "contradiction_count": 0,
        "project": None,
        "last_recalled": None,
        "draft": "",
        "signals": "[]",
        "supersedes": None,
    }


def test_ids_rise_strictly(db):
    ids = [value(db, "SELECT reflect_uuid7()") for _ in range(10_000)]
    assert ids == sorted(set(ids))


def test_an_old_date_is_kept_in_utc(store):
    learn(store, "Old advice", created_at="2020-01-02T03:04:05+02:00")
    assert value(store, "SELECT created_at FROM lessons") == "2020-01-02T01:04:05.000Z"


@pytest.mark.parametrize("tags", ['["Rust", " dates", "rust", ""]', "Rust, dates,RUST,"])
def test_tags_are_trimmed_and_distinct(store, tags):
    learn(store, "Advice", tags=tags)
    assert json.loads(value(store, "SELECT tags FROM lessons")) == ["Rust", "dates"]


def test_signals_name_the_pattern(store):
    learn(store, "Handle the error", signals=failure(UNWRAP, "cargo_test", line="3"))
    (lesson,) = rows(store, "SELECT pattern_id, signals FROM lessons")
    assert lesson["pattern_id"] == "rust-unwrap-on-parse"
    (signal,) = json.loads(lesson["signals"])
    assert (signal["passed"], signal["errors"][0]["line"]) == (False, 3)


def test_an_undecided_verdict_stays_null(store):
    learn(store, "Advice", signals=[{"evaluator": "auto", "passed": None}])
    assert json.loads(value(store, "SELECT signals FROM lessons"))[0]["passed"] is None


def test_a_warning_names_the_pattern_only_when_there_is_no_error(store):
    warning = {"message": "'a' is unused", "code": "no-unused-vars", "severity": "warning"}
    error = {"message": "Cannot find name 'b'.", "code": "TS2304"}
    for text, errors in (("Remove it", [warning]), ("Import the name", [warning, error])):
        learn(store, text, signals=[{"evaluator": "auto", "passed": False, "errors": errors}])
    patterns = [row["pattern_id"] for row in rows(store, "SELECT * FROM lessons")]
    assert patterns == ["js-unused-vars", "ts-cannot-find-name"]


@pytest.mark.parametrize("verb", ["INSERT", "INSERT OR IGNORE", "INSERT OR REPLACE"])
@pytest.mark.parametrize(
    ("column", "bad", "complaint"),
    [
        ("task", None, "task is required"),
        ("lesson", " \n", "lesson is empty"),
        ("lesson", "x" * 300_000, "lesson is longer than"),
        ("outcome", "meh", "outcome must be success, failure or partial"),
        ("tags", "[1]", "tags must be an array of strings"),
        ("tags", ",".join(map(str, range(101))), "more than 100"),
        ("tags", "x" * 201, "longer than 200"),
        ("signals", "{oops", "signals: not valid JSON"),
        ("signals", '[{"passed": false}]', "evaluator"),
        ("signals", '[{"evaluator": "e", "passed": "maybe"}]', "passed must be"),
        ("signals", '[{"evaluator": "e", "errors": [{}]}]', "message"),
        ("signals", '[{"evaluator": "e", "errors": [{"message": "m", "line": "x"}]}]', "line"),
        ("supersedes", "nobody", "supersedes: no lesson"),
        ("created_at", "yesterday", "created_at must be"),
        ("created_at", "2025", "created_at must be"),
        ("id", "taken", "id is already in use"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_bad_write_is_refused_whole(store, verb, column, bad, complaint):
    learn(store, "The first", id="taken")
    before = list(store.iterdump())
    columns = {"task": "t", "critique": "c", "lesson": "l", "outcome": "failure", column: bad}
    with pytest.raises(sqlite3.Error, match=complaint):
        store.execute(
            f"{verb} INTO lessons ({','.join(columns)}) VALUES ({','.join('?' * len(columns))})",
            list(columns.values()),
        )
    assert list(store.iterdump()) == before


def test_escape_codes_and_bad_bytes_are_not_stored(store):
    store.execute(
        "INSERT INTO lessons (task, critique, lesson, outcome)"
        " VALUES ('t', CAST(x'61ff0062' AS TEXT), ?, 'failure')",
        ("\x1b[31mred\x1b[0m \x1b]0;title\x07bell\x07\r\nnext",),
    )
    assert tuple(store.execute("SELECT critique, lesson FROM lessons").fetchone()) == (
        "a\ufffd\ufffdb",
        "red bell\nnext",
    )


def test_a_superseded_lesson_is_kept_but_not_recalled(store):
    old = learn(store, "Pin Node to 18 for the build")["lesson_id"]
    new = learn(store, "Pin Node to 18 for the whole build", supersedes=old)
    assert not new["is_duplicate"]
    assert recalled(store, "pin node") == ["Pin Node to 18 for the whole build"]
    assert value(store, "SELECT supersedes FROM lessons") == old
    assert value(store, "SELECT count(*) FROM all_lessons") == 2


def test_votes_follow_laplace(store):
    lesson = learn(store, "Advice")["lesson_id"]
    for helpful in (1, 1, 1, 0):
        store.execute("INSERT INTO votes (lesson_id, helpful) VALUES (?, ?)", (lesson, helpful))
    assert value(store, "SELECT confidence FROM lessons") == pytest.approx(4 / 6)
    for bad, complaint in ((("nobody", 1), "no lesson"), ((lesson, "yes"), "helpful must be")):
        with pytest.raises(sqlite3.Error, match=complaint):
            store.execute("INSERT OR IGNORE INTO votes (lesson_id, helpful) VALUES (?, ?)", bad)


def test_forgetting_takes_all_that_hangs_on_a_lesson(store):
    lesson = learn(store, "Handle the error", signals=failure(UNWRAP))["lesson_id"]
    learn(store, "Handle the error!", task="another")
    store.execute("INSERT INTO votes (lesson_id, helpful) VALUES (?, 1)", (lesson,))
    store.execute("DELETE FROM lessons WHERE id = ?", (lesson,))
    for table in ("lesson_writes", "eval_signals", "lesson_errors", "votes", "reflections_fts"):
        assert value(store, f"SELECT count(*) FROM {table}") == 0
    assert value(store, "SELECT count(*) FROM forgotten") == 2
