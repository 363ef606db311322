"""Stores written by reflect-mcp 0.1, and that server's later visits."""

import contextlib
import json
import os
import sqlite3
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp_client import Server
from stores import (
    STORE_0_1,
    assert_sound,
    column,
    lesson_arguments,
    plain,
    query,
    run_script,
    server_under,
    store_in,
)
from support import connect, value

FIRST = "019c0000-0001-7000-8000-000000000001"
KEPT = [
    "SELECT rowid, id, task_description, draft, critique, lesson, outcome, pattern_id, tags,"
    " validation_count, contradiction_count, created_at, last_recalled FROM reflections ORDER BY 1",
    "SELECT id, reflection_id, evaluator, passed, summary, errors_json FROM eval_signals"
    " ORDER BY 1",
    "SELECT id, category, description, occurrences, first_seen, last_seen FROM error_patterns"
    " ORDER BY 1",
]


def contents(path):
    return [query(path, sql) for sql in KEPT]


def backups(store):
    return sorted(store.parent.glob("reflect.db.*"))


def total(server):
    return server.call("get_reflection_stats")["total_reflections"]


def migrate(project):
    with Server(project) as server:
        return total(server)


@pytest.fixture
def old(tmp_path):
    return run_script(store_in(tmp_path), STORE_0_1)


def test_every_row_is_kept_and_a_backup_is_left(old, tmp_path):
    before, original = contents(old), query(old, "SELECT * FROM sqlite_schema")
    assert migrate(tmp_path) == migrate(tmp_path) == 4
    assert contents(old) == before
    assert_sound(old)
    assert query(old, "SELECT confidence FROM lessons WHERE id = ?", FIRST) == [(4 / 6,)]

    [backup] = backups(old)
    assert backup.name == "reflect.db.0.1-backup" and backup.stat().st_mode & 0o777 == 0o600
    assert contents(backup) == before and query(backup, "SELECT * FROM sqlite_schema") == original
    assert (old.parent / ".gitignore").read_text() == "*\n"


def test_old_lessons_are_found_merged_into_and_rated(old, tmp_path):
    with Server(tmp_path) as server:
        assert server.recall("プール")[0]["lesson"] == "テストの最後に接続プールを閉じる"
        assert server.recall("load settings")[0]["task_description"] == "fix loadSettings"
        error = "ModuleNotFoundError: No module named 'tomli'"
        (found,) = server.recall("zzz", error=error, full=True)
        assert [signal["passed"] for signal in found["error_signals"]] == [False, True]
        assert server.store("Declare tomli in the requirements")["is_duplicate"]
        rated = server.call("rate_reflection", reflection_id=FIRST, helpful=True)
        assert (rated["validation_count"], rated["contradiction_count"]) == (4, 1)
        patterns = server.call("get_error_patterns")["patterns"]
        assert [pattern["occurrences"] for pattern in patterns] == [2, 1]


def test_rows_still_in_the_log_reach_the_store_and_the_backup(old, tmp_path):
    with plain(old) as running:
        running.execute("UPDATE reflections SET lesson = 'Only in the log' WHERE id = ?", [FIRST])
        migrate(tmp_path)
    for path in (old, *backups(old)):
        assert "Only in the log" in column(path, "SELECT lesson FROM reflections")


def test_an_earlier_backup_is_not_replaced(old, tmp_path):
    earlier = old.with_name("reflect.db.0.1-backup")
    earlier.write_text("precious")
    migrate(tmp_path)
    assert earlier.read_text() == "precious"
    assert contents(old.with_name("reflect.db.0.1-backup.2")) == contents(old)


def test_sixteen_servers_migrate_once(old, tmp_path):
    before = contents(old)
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(16) as pool:
        servers = [stack.enter_context(Server(tmp_path)) for _ in range(16)]
        assert list(pool.map(total, servers)) == [4] * 16
    assert contents(old) == before and len(backups(old)) == 1
    assert_sound(old)


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "call, step", [("pwrite64", 17), ("fsync,fdatasync", 1), ("/rename.*", 1), ("/unlink.*", 1)]
)
def test_a_kill_at_any_write_loses_nothing(old, tmp_path, call, step):
    before, content = contents(old), old.read_bytes()
    for count in range(1, 2000, step):
        project = tmp_path / str(count)
        store = store_in(project)
        store.parent.mkdir(parents=True)
        store.write_bytes(content)
        injection = f"inject={call}:signal=KILL:when={count}"
        program = server_under(project, "strace", "-o", "/dev/null", "-e", injection)
        victim = Server(project, program=program)
        with contextlib.suppress(EOFError):
            total(victim)
        status = victim.close()

        assert migrate(project) == 4
        assert_sound(store)
        assert backups(store)
        for path in (store, *backups(store)):
            assert contents(path) == before
        if status == 0:
            break
    assert status == 0 and count > 1


@pytest.mark.unsanitized
def test_killed_attempts_do_not_pile_up_backups(old, tmp_path):
    """As a hook's would, on a store too large for its one second."""
    watched = ["-P", f"{old}.partial", "-e", "inject=/rename.*:signal=KILL"]
    program = server_under(tmp_path, "strace", "-o", "/dev/null", *watched)
    for _ in range(3):
        victim = Server(tmp_path, program=program)
        with pytest.raises(EOFError):
            total(victim)
        victim.close()
    assert migrate(tmp_path) == 4
    assert [backup.name for backup in backups(old)] == ["reflect.db.0.1-backup"]


USERS_OWN = f"""
    CREATE TABLE notes (lesson_id REFERENCES reflections (id) ON DELETE CASCADE, note);
    INSERT INTO notes VALUES ('{FIRST}', 'mine');
    CREATE VIEW failures AS SELECT lesson FROM reflections WHERE outcome = 'failure';
    CREATE INDEX by_date ON reflections (created_at);
    CREATE TRIGGER audit AFTER INSERT ON reflections BEGIN
        INSERT INTO notes VALUES (new.id, 'added');
    END;
"""


@pytest.mark.parametrize("begin", ["", "BEGIN"])
@pytest.mark.parametrize("foreign_keys", [0, 1])
def test_the_users_own_tables_views_indexes_and_triggers_stay(old, foreign_keys, begin):
    run_script(old, USERS_OWN)
    before = contents(old)
    with contextlib.closing(connect(old)) as db:
        db.execute(f"PRAGMA foreign_keys = {foreign_keys}")
        db.execute(begin)
        assert value(db, "SELECT reflect_init()") == 2
        db.commit()
        assert value(db, "PRAGMA foreign_keys") == foreign_keys
        assert contents(old) == before
        assert value(db, "SELECT count(*) FROM failures") == 1
        assert value(db, "SELECT count(*) FROM reflections INDEXED BY by_date") == 4
        db.execute("INSERT INTO lessons (task, critique, lesson, outcome) VALUES (1,2,3,'failure')")
    assert column(old, "SELECT note FROM notes") == ["mine", "added"]
    assert_sound(old)


def test_a_name_that_the_user_has_taken_stops_the_migration(old, tmp_path):
    run_script(old, "CREATE TABLE stats (mine)")
    content = old.read_bytes()
    with Server(tmp_path) as server:
        for _ in range(2):
            assert "stats already exists" in server.refusal("get_reflection_stats")
        assert old.read_bytes() == content and not backups(old)
        run_script(old, "ALTER TABLE stats RENAME TO my_stats")
        assert total(server) == 4


ODD_LESSONS = [
    "id = NULL",
    "id = 'not a uuid'",
    "tags = 'rust, cli'",
    "tags = ''",
    "tags = 'null'",
    "tags = '[1, null, {\"a\": []}]'",
    "tags = x'ff00'",
    "tags = (SELECT json_group_array('t' || key) FROM json_each(printf('[%s0]',"
    " replace(hex(zeroblob(500)), '0', '0,'))))",
    "created_at = 'yesterday'",
    "critique = CAST(x'fffe00c3' AS TEXT)",
    "critique = x'00ff'",
    "critique = replace(hex(zeroblob(100000)), '0', 'word ')",
    "validation_count = -3",
    "validation_count = 'many'",
    "pattern_id = 'never-counted'",
]
ODD_SIGNALS = [
    "errors_json = 'not json'",
    "errors_json = ''",
    "errors_json = '{}'",
    "errors_json = '[1, \"text\", null, [], {}]'",
    'errors_json = \'[{"message": 5, "line": -1}, {"message": "m", "code": {}, "line": 1.5}]\'',
    "errors_json = json_array(json_object('message', hex(zeroblob(9000000))))",
    "evaluator = x'00'",
    "passed = 'no'",
]


@pytest.mark.parametrize(
    "table, change",
    [("reflections", change) for change in ODD_LESSONS]
    + [("eval_signals", change) for change in ODD_SIGNALS],
)
def test_an_odd_row_stops_nothing(old, tmp_path, table, change):
    run_script(old, f"UPDATE {table} SET {change} WHERE rowid = 1")
    with Server(tmp_path) as server:
        assert total(server) == 4
        assert len(server.recall("report a port that does not parse", full=True)) == 2
        server.call("get_error_patterns")
        assert server.store("Report a port that does not parse")["is_duplicate"]
    assert len(query(old, "SELECT * FROM lessons")) == 4
    assert_sound(old)


class Replayed:
    """Does to a file what the 0.1 server does."""

    def __init__(self, store):
        self.db = sqlite3.connect(store, isolation_level=None)
        self.db.executescript("PRAGMA foreign_keys = ON;" + STORE_0_1.partition("\n-- Rows")[0])
        self.close = self.db.close

    def add(self, lesson, message):
        id = str(uuid.uuid4())
        self.db.execute(
            "INSERT INTO reflections (id, task_description, draft, critique, lesson, outcome,"
            " pattern_id, tags, confidence, validation_count, contradiction_count, created_at,"
            " last_recalled) VALUES (?, 't', '', '', ?, 'failure', NULL, '[]', 0.5, 0, 0,"
            " '2026-03-01T00:00:00.123456789+00:00', NULL)",
            [id, lesson],
        )
        self.db.execute(
            "INSERT INTO eval_signals (reflection_id, evaluator, passed, summary, errors_json)"
            " VALUES (?, 'pytest', 0, '', ?)",
            [id, json.dumps([{"message": message, "severity": "error"}])],
        )
        return id

    def search(self, word):
        sql = (
            "SELECT r.id FROM reflections_fts fts JOIN reflections r ON r.rowid = fts.rowid"
            " WHERE reflections_fts MATCH ? ORDER BY rank"
        )
        return [row[0] for row in self.db.execute(sql, [word])]

    def delete(self, id):
        self.db.execute("DELETE FROM eval_signals WHERE reflection_id = ?", [id])
        return self.db.execute("DELETE FROM reflections WHERE id = ?", [id]).rowcount == 1


class Installed:
    """The real one, from `cargo install reflect-mcp@0.1.0`, when TEST_SERVER_0_1 names it."""

    def __init__(self, store):
        self.server = Server(store.parent.parent, program=os.environ["TEST_SERVER_0_1"])
        self.close = self.server.close

    def add(self, lesson, message):
        errors = [{"message": message, "severity": "error"}]
        signals = [{"evaluator": "pytest", "passed": False, "summary": "", "errors": errors}]
        arguments = lesson_arguments(lesson, draft="", signals=signals)
        return self.server.call("reflect_on_output", **arguments)["reflection_id"]

    def search(self, word):
        return [found["id"] for found in self.server.recall(word)]

    def delete(self, id):
        return self.server.call("forget_reflection", reflection_id=id)["deleted"]


@pytest.mark.parametrize("kind", [Replayed, Installed][: 1 + ("TEST_SERVER_0_1" in os.environ)])
@pytest.mark.parametrize("was_running", [False, True])
def test_a_0_1_server_goes_on_using_a_migrated_file(old, tmp_path, kind, was_running):
    visitor = kind(old) if was_running else None
    with Server(tmp_path) as server:
        signals = [{"evaluator": "tsc", "passed": None, "errors": [{"message": "odd"}]}]
        arguments = lesson_arguments("Pin the compiler", signals=signals)
        ours = server.call("reflect_on_output", **arguments)["reflection_id"]
        with contextlib.closing(visitor or kind(old)) as visitor:
            assert visitor.search("compiler") == [ours]
            assert FIRST in visitor.search("port")
            theirs = visitor.add("Call flushQueue before exit", "KeyError: 'queue_depth'")
            assert visitor.delete(FIRST)
            assert FIRST not in visitor.search("port")
        assert_sound(old)

        assert [found["id"] for found in server.recall("flush queue")] == [theirs]
        assert [found["id"] for found in server.recall("zzz", error="KeyError: 'queue_depth'")] == [
            theirs
        ]
        assert server.store("Call flushQueue before exit")["reflection_id"] == theirs
        assert total(server) == 5
    assert not query(old, "SELECT * FROM lesson_errors WHERE lesson_id = ?", FIRST)
    assert len(backups(old)) == 1
    assert_sound(old)
