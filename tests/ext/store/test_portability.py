"""The file outlives the tools: VACUUM, dumps, a bare shell, and later versions of reflect."""

import contextlib
import sqlite3

import pytest
from mcp_client import Server
from stores import assert_sound, column, made_up_words, query, shell, store_in
from support import FIXTURES, connect, rows, value

INSERT = "INSERT INTO lessons (task, critique, lesson, outcome) VALUES ('t', '', ?, 'failure')"
FTS5_IS_HARMLESS = sqlite3.sqlite_version_info >= (3, 44)


@pytest.fixture
def lessons(tmp_path):
    """By id. Deletes have left gaps, which a careless copy would close."""
    with Server(tmp_path) as server:
        written = {
            server.store(text)["reflection_id"]: text for text in map(made_up_words, range(9))
        }
    for id in list(written)[::3]:
        query(store_in(tmp_path), "DELETE FROM lessons WHERE id = ?", id)
        del written[id]
    return written


def vacuum(store, copy):
    shell(store, "VACUUM")
    store.rename(copy)


COPIES = {
    "VACUUM": vacuum,
    "VACUUM INTO": lambda store, copy: shell(store, f"VACUUM INTO '{copy}'"),
    ".backup": lambda store, copy: shell(store, f".backup '{copy}'"),
    ".dump": lambda store, copy: shell(copy, input=shell(store, ".dump")),
}


@pytest.mark.parametrize("way", COPIES)
def test_search_is_right_in_a_copy_made_without_the_extension(tmp_path, lessons, way):
    copy = tmp_path / "copy.db"
    COPIES[way](store_in(tmp_path), copy)
    assert_sound(copy)
    with Server(tmp_path, env={"REFLECT_DB": copy}) as server:
        for id, text in lessons.items():
            assert [found["id"] for found in server.recall(text)] == [id]
        added = server.store("Pin the compiler")["reflection_id"]
        assert server.call("forget_reflection", reflection_id=added) == {"deleted": True}
    assert_sound(copy)


def test_a_shell_without_the_extension_reads_searches_and_deletes(tmp_path, lessons):
    store = store_in(tmp_path)

    def ask(sql):
        return shell(store, "PRAGMA trusted_schema = ON", sql).splitlines()

    id, text = next(iter(lessons.items()))
    search = f"SELECT lesson FROM reflections_fts('{text.split()[2]}')"
    assert sorted(ask("SELECT lesson FROM lessons")) == sorted(lessons.values())
    for view in ("lessons", "all_lessons", "patterns", "stats", "votes", "lesson_writes"):
        ask(f"SELECT * FROM {view}")
    assert ask(search) == [text]
    assert ask(f"DELETE FROM lessons WHERE id = '{id}'; {search}") == []
    assert ask("DELETE FROM reflections; SELECT total_reflections FROM stats") == ["0"]
    assert_sound(store)


def test_with_the_schema_trusted_or_not(tmp_path, lessons):
    """Before 3.44 SQLite bars an untrusted trigger from FTS5, and says so."""
    id, text = next(iter(lessons.items()))
    with contextlib.closing(connect(store_in(tmp_path))) as db:
        for is_trusted in (0, 1):
            db.execute(f"PRAGMA trusted_schema = {is_trusted}")
            assert value(db, "SELECT reflect_init()") == 2
            assert value(db, "SELECT id FROM reflect_recall(?)", text) == id
            if is_trusted or FTS5_IS_HARMLESS:
                db.execute(INSERT, ["Pin the compiler"])
                assert db.execute(
                    "DELETE FROM lessons WHERE lesson LIKE 'Pin%' RETURNING id"
                ).fetchall()
            else:
                with pytest.raises(sqlite3.OperationalError, match="unsafe use"):
                    db.execute(INSERT, ["Pin the compiler"])
            assert value(db, "SELECT count(*) FROM reflections") == len(lessons)
    assert_sound(store_in(tmp_path))


def test_a_store_of_format_1_opens_whole(tmp_path):
    store = store_in(tmp_path)
    store.parent.mkdir()
    shell(store, input=(FIXTURES / "stores" / "1.sql").read_text())
    before = query(store, "SELECT id, lesson, tags, confidence, signals FROM all_lessons")
    assert len(before) == 4
    with contextlib.closing(connect(store)) as db:
        value(db, "SELECT reflect_init()")
        for view in column(store, "SELECT name FROM sqlite_schema WHERE type = 'view'"):
            rows(db, f"SELECT * FROM {view}")
    assert query(store, "SELECT id, lesson, tags, confidence, signals FROM all_lessons") == before

    with Server(tmp_path) as server:
        assert server.call("get_reflection_stats")["total_reflections"] == 3
        [found] = server.recall("zzz", error="ModuleNotFoundError: No module named 'tomli'")
        assert (found["id"], found["validation_count"]) == ("imports", 1)
        assert [found["id"] for found in server.recall("プール")] == ["pool"]
        assert [found["id"] for found in server.recall("pin node")] == ["node-22"]
        assert server.store("Declare tomli in the requirements")["reflection_id"] == "imports"
        assert server.call("forget_reflection", reflection_id="pool") == {"deleted": True}
    assert_sound(store)
