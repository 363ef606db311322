"""Stores of every released format, and views and triggers that follow the release."""

import contextlib
import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp_client import Server
from places import git, make_repository
from stores import (
    STORE_0_1,
    assert_sound,
    column,
    hook,
    hook_after_failure,
    query,
    run_script,
    server_under,
    shell,
    store_in,
)
from support import FIXTURES, ROOT, connect, value

FORMATS = sorted(path.stem for path in (FIXTURES / "stores").glob("[0-9]*.sql"))
SCHEMA = "SELECT type, name, tbl_name, sql FROM sqlite_schema ORDER BY name"
STALE_VIEW = "DROP VIEW hot_files; CREATE VIEW hot_files AS SELECT 'stale' AS file"
USERS_OWN = """
    CREATE TABLE notes (note);
    CREATE VIEW "my ""view" AS SELECT lesson FROM lessons;
    CREATE INDEX by_outcome ON reflections (outcome);
    CREATE TRIGGER on_table AFTER UPDATE ON reflections BEGIN INSERT INTO notes VALUES (1); END;
    CREATE TRIGGER on_view INSTEAD OF DELETE ON votes BEGIN INSERT INTO notes VALUES (2); END;
"""


def load(project, name="1"):
    store = store_in(project)
    store.parent.mkdir(parents=True)
    dump = (FIXTURES / "stores" / f"{name}.sql").read_text()
    shell(store, input=f"{dump}\nPRAGMA journal_mode = WAL;")
    return store


def initialize(path, *arguments):
    with contextlib.closing(connect(path)) as db:
        return value(db, f"SELECT reflect_init({'?' * len(arguments)})", *arguments)


def total(server):
    return server.call("get_reflection_stats")["total_reflections"]


def row_queries(store):
    """For each table, a query of the columns that it has now."""
    tables = column(
        store,
        "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        " AND name <> 'reflect_schema'",
    )
    names = {
        table: column(store, "SELECT name FROM pragma_table_info(?)", table) for table in tables
    }
    return [f"SELECT {', '.join(names[table])} FROM {table}" for table in tables]


def assert_kept(store, before):
    for sql, rows in before.items():
        assert set(rows) <= set(query(store, sql)), sql


@pytest.fixture
def old(tmp_path):
    return load(tmp_path)


@pytest.fixture
def before(old):
    return {sql: query(old, sql) for sql in row_queries(old)}


@pytest.mark.parametrize("name", FORMATS)
def test_a_migrated_store_has_the_schema_of_a_fresh_one(tmp_path, name):
    store, fresh = load(tmp_path, name), tmp_path / "fresh.db"
    assert initialize(store) == initialize(fresh)
    for sql in (SCHEMA, "SELECT * FROM reflect_schema"):
        assert query(store, sql) == query(fresh, sql)
    assert_sound(store)


def test_the_present_format_has_a_fixture(db):
    assert str(value(db, "SELECT reflect_init()")) == FORMATS[-1]


@pytest.mark.plain_build
def test_tables_and_logic_keep_to_their_folders():
    def created(folder):
        text = "".join(path.read_text() for path in (ROOT / "sql" / folder).rglob("*.sql"))
        return set(re.findall(r"^CREATE (?:UNIQUE |VIRTUAL )?(\w+)", text, re.MULTILINE))

    assert (created("schema"), created("migrations")) == ({"VIEW", "TRIGGER"}, {"TABLE", "INDEX"})


def test_sixteen_servers_migrate_once_and_keep_every_row(old, before, tmp_path):
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(16) as pool:
        servers = [stack.enter_context(Server(tmp_path)) for _ in range(16)]
        assert list(pool.map(total, servers)) == [3] * 16
    assert_kept(old, before)
    assert_sound(old)


@pytest.mark.unsanitized
@pytest.mark.parametrize("call, step", [("pwrite64", 23), ("fsync,fdatasync", 1)])
def test_a_kill_leaves_one_format_or_the_other(old, before, tmp_path, call, step):
    content, schemas = old.read_bytes(), [query(old, SCHEMA)]
    initialize(old)
    schemas.append(query(old, SCHEMA))
    for count in range(1, 2000, step):
        store = store_in(tmp_path / str(count))
        project = store.parent.parent
        store.parent.mkdir(parents=True)
        store.write_bytes(content)
        injection = f"inject={call}:signal=KILL:when={count}"
        program = server_under(project, "strace", "-o", "/dev/null", "-e", injection)
        victim = Server(project, program=program, version=None)
        with contextlib.suppress(EOFError, BrokenPipeError):
            total(victim)
        status = victim.close()
        assert query(store, SCHEMA) in schemas
        initialize(store)
        assert_kept(store, before)
        assert_sound(store)
        if status == 0:
            break
    assert status == 0 and count > 1


def test_the_users_own_objects_survive_new_tables_and_new_logic(old):
    run_script(old, USERS_OWN)
    theirs = {row for row in query(old, SCHEMA) if row[3] and row[3] in USERS_OWN}
    for change in ("", "UPDATE reflect_schema SET logic_checksum = 0"):
        run_script(old, change)
        initialize(old)
        assert len(theirs) == 5 and theirs <= set(query(old, SCHEMA))
    assert column(old, "SELECT note FROM notes") == []
    assert len(query(old, 'SELECT * FROM "my ""view"')) == 3


def test_a_name_that_the_user_has_taken_stops_it_and_changes_nothing(old):
    run_script(old, "CREATE VIEW cues AS SELECT 1")
    schema = query(old, SCHEMA)
    with pytest.raises(sqlite3.Error, match=r"cannot migrate it: .*cues already exists"):
        initialize(old)
    assert query(old, SCHEMA) == schema


@pytest.mark.parametrize("release, is_replaced", [("- 1", True), ("+ 0", True), ("+ 1", False)])
def test_logic_is_replaced_unless_a_later_release_wrote_it(tmp_path, release, is_replaced):
    store = tmp_path / "store.db"
    initialize(store)
    schema = query(store, SCHEMA)
    run_script(
        store,
        f"""{STALE_VIEW}; CREATE VIEW since_dropped AS SELECT 1;
        UPDATE reflect_schema SET logic_checksum = 0, logic_release = logic_release {release},
            own_objects = json_insert(own_objects, '$[#]', 'since_dropped')""",
    )
    initialize(store)
    assert (query(store, SCHEMA) == schema) == is_replaced


def test_the_header_of_a_file_shared_with_another_program_is_left_alone(tmp_path):
    store = run_script(tmp_path / "app.db", "CREATE TABLE theirs (x); PRAGMA user_version = 7")
    for _ in range(2):
        initialize(store, "alongside")
        run_script(store, "UPDATE reflect_schema SET logic_checksum = 0")
    assert query(store, "SELECT * FROM pragma_user_version, pragma_application_id") == [(7, 0)]


def test_the_hook_migrates_a_small_store_and_answers(old, tmp_path):
    log = "E   ModuleNotFoundError: No module named 'tomli'\n1 error in 0.1s"
    assert "Declare tomli" in hook_after_failure(tmp_path, "pytest", log)


@pytest.mark.plain_build
def test_the_hook_gets_a_big_store_migrated_and_leaves_nothing_for_git(tmp_path):
    project = make_repository(tmp_path / "project")
    store = run_script(
        store_in(project),
        f"""{STORE_0_1};
        WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10000)
        INSERT INTO reflections (id, task_description, draft, critique, lesson, outcome, created_at)
        SELECT i, 'task ' || i, '', replace(hex(zeroblob(40)), '00', 'word '), 'lesson ' || i,
            'failure', '2026-03-01T00:00:00Z' FROM n""",
    )
    hook(project, hook_event_name="SessionStart", source="startup")
    deadline = time.monotonic() + 120
    while not query(store, "SELECT 1 FROM sqlite_schema WHERE name = 'lessons'"):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    assert column(store, "SELECT count(*) FROM lessons") == [10004]
    assert not list(store.parent.glob("*.partial"))
    assert git(project, "status", "--porcelain") == ""
