"""A second store on the same connection can be read, but not written through its views."""

import contextlib
import sqlite3

import pytest
from support import connect, learn, value

WRITES = [
    "INSERT INTO {}.lessons (task, critique, lesson, outcome) VALUES ('t', '', 'New', 'failure')",
    "INSERT INTO {}.runs (command, output, exit_code) VALUES ('make', 'error: no rule', 2)",
    "UPDATE {}.lessons SET lesson = 'Edited'",
    "INSERT INTO {0}.cues (lesson_id, kind, value) SELECT id, 'files', '*.c' FROM {0}.lessons",
]


@pytest.fixture
def both(store, tmp_path):
    with contextlib.closing(connect(tmp_path / "other.db")) as other:
        other.execute("SELECT reflect_init()")
        learn(other, "Close the pool")
    learn(store, "Pin the compiler")
    store.execute("ATTACH ? AS other", [str(tmp_path / "other.db")])
    return store


@pytest.mark.parametrize("begin", ["", "BEGIN IMMEDIATE"])
@pytest.mark.parametrize("write", WRITES)
def test_only_the_main_store_takes_writes(both, write, begin):
    both.execute(begin)
    with pytest.raises(sqlite3.Error, match="attached store 'other'"):
        both.execute(write.format("other"))
    changes = both.total_changes
    both.execute(write.format("main"))
    assert both.total_changes > changes


def test_lessons_can_be_copied_from_it_and_results_saved_in_it(both):
    columns = "task, critique, lesson, outcome"
    both.execute(f"INSERT INTO lessons ({columns}) SELECT {columns} FROM other.lessons")
    both.execute("CREATE TABLE other.found AS SELECT lesson FROM reflect_recall('close the pool')")
    assert value(both, "SELECT lesson FROM other.found") == "Close the pool"
