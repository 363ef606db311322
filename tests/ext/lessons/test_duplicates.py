import json
import sqlite3

import pytest
from support import failure, learn, recalled, rows, value

DIFFERENT = [
    ("Always run migrations inside a transaction", "Never run migrations inside a transaction"),
    ("Run the migrations inside a transaction", "Don't run the migrations inside a transaction"),
    ("Pin Node to 18 for the build", "Pin Node to 22 for the build"),
    ("Pin Node for the nightly build", "Pin Node 22 for the nightly build"),
    ("Install with npm", "Install with pnpm"),
    ("Use tabs instead of spaces", "Use spaces instead of tabs"),
    ("Close the pool before the test ends", "Close the file before the test ends"),
    ("Close the pool before the test ends", "Close the pool after the test ends"),
    ("Compare the index with < in the loop", "Compare the index with <= in the loop"),
    ("Copy the folder with cp -r here", "Copy the folder with cp -R here"),
    ("Serve the assets over http in tests", "Serve the assets over https in tests"),
    ("Write the bindings in C for this", "Write the bindings in C++ for this"),
    ("Read the settings with json.load", "Read the settings with json.loads"),
    ("Take a `String` as the argument", "Take a `string` as the argument"),
    ("Pass callback() to the timer", "Pass callback to the timer"),
    ("Fall back to plan A when it is down", "Fall back to plan B when it is down"),
    ("The shared cache is safe to use in tests", "The shared cache is less safe to use in tests"),
    ("在事务中运行数据库迁移脚本", "不在事务中运行数据库迁移脚本"),
    ("Запускайте миграции внутри транзакции", "Не запускайте миграции внутри транзакции"),
]
SAME = [
    ("Return an error when input does not parse", "return an error when input does not parse."),
    ("Close the pool before the test ends", "Always close the pool before a test ends"),
    (
        "Always use Result handling for parse operations",
        "Always use Result handling for parse operations on user input",
    ),
    ("Call `close()` on the connection pool", "Call close() on the connection pool"),
    ("接続プールを閉じてからテストを終了する", "接続プールを閉じてからテストを終了する。"),
    ("do it", "Do it"),
]


def both_orders(pairs):
    return pytest.mark.parametrize(("first", "second"), pairs + [pair[::-1] for pair in pairs])


@both_orders(DIFFERENT)
def test_a_different_lesson_is_stored_and_names_the_other(store, first, second):
    old = learn(store, first)
    new = learn(store, second)
    assert not new["is_duplicate"]
    assert json.loads(new["similar"]) == [old["lesson_id"]]


@both_orders(SAME)
def test_a_repeat_is_merged(store, first, second):
    old = learn(store, first)
    new = learn(store, second)
    assert (new["is_duplicate"], new["lesson_id"]) == (1, old["lesson_id"])
    assert value(store, "SELECT group_concat(lesson) FROM lessons") == first


def test_a_rewording_is_named_and_a_stranger_is_not(store):
    old = learn(store, "Close the pool before the test ends")
    assert learn(store, "Quote every variable in a shell script")["similar"] == "[]"
    new = learn(store, "Before the test ends, close the pool")
    assert json.loads(new["similar"]) == [old["lesson_id"]]


def test_only_the_closest_few_are_named(store):
    for version in range(6):
        learn(store, f"Pin Node to {version} for the build on a machine of kind {version}")
    closest = learn(store, "Pin Node to 18 for the build")["lesson_id"]
    similar = json.loads(learn(store, "Pin Node to 22 for the build")["similar"])
    assert (len(similar), similar[0]) == (3, closest)


def test_a_repeat_adds_its_tags_errors_and_words(store):
    learn(store, "Declare every dependency", "load settings", tags=["python"])
    learn(
        store,
        "Declare every single dependency",
        "render invoices",
        tags=["Python", "packaging"],
        signals=failure("ModuleNotFoundError: No module named 'yaml'"),
    )
    (lesson,) = rows(store, "SELECT * FROM lessons")
    assert json.loads(lesson["tags"]) == ["python", "packaging"]
    assert lesson["pattern_id"] == "python-import-error"
    assert value(store, "SELECT occurrences FROM patterns") == 1
    for query in ("load the settings", "render an invoice", "single"):
        assert recalled(store, query) == ["Declare every dependency"]


def test_the_threshold_is_configured(store):
    store.execute("SELECT reflect_configure('[recall]\ndedup_threshold = 1.0')")
    learn(store, "Close the pool before the test ends")
    assert not learn(store, "Always close the pool before the test ends")["is_duplicate"]


def test_long_lessons_that_differ_at_the_end_stay_apart(store):
    start = "keep going " * 2000
    learn(store, start + "with npm")
    assert not learn(store, start + "with pnpm")["is_duplicate"]
    assert learn(store, start + "with npm.")["is_duplicate"]


def test_another_projects_lesson_is_neither_named_nor_superseded(store):
    theirs = learn(store, "Install with npm", project="/theirs")["lesson_id"]
    store.execute("SELECT reflect_use_project('/ours')")
    with pytest.raises(sqlite3.Error, match="another project's"):
        learn(store, "Install with pnpm", supersedes=theirs)
    assert learn(store, "Install with pnpm")["similar"] == "[]"
