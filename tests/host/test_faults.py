"""Each fault gives a clear error, leaves the file alone, and is over when its cause is."""

import json
import os
import resource
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from mcp_client import Server
from stores import (
    STORE_0_1,
    assert_sound,
    column,
    lesson_arguments,
    plain,
    run_script,
    seeded,
    server_under,
    shell,
    store_in,
)
from support import CLI, FIXTURES, SERVER, connect

OLD, NEW = "Close the pool", "Pin the compiler"
NOBODY = 65534
MOMENTS = pytest.mark.parametrize("is_running", [False, True], ids=["at start", "mid-session"])


def assert_refused(server, cause, **arguments):
    message = server.refusal("reflect_on_output", **lesson_arguments(NEW, **arguments))
    assert cause in message and "reflect.db" in message
    assert server.request("ping")["result"] == {}


def assert_recovered(server, store):
    assert not server.store(NEW)["is_duplicate"]
    assert [found["lesson"] for found in server.recall(OLD)] == [OLD]
    assert sorted(column(store, "SELECT lesson FROM lessons")) == [OLD, NEW]
    assert_sound(store)


def edited(sql):
    return lambda path: run_script(path, sql)


def another_programs(sql):
    def make(path):
        path.unlink()
        run_script(path, sql)

    return make


def damage(path):
    content = path.read_bytes()
    path.write_bytes(content[:100] + b"\xa5" * (len(content) - 100))


FOREIGN = "CREATE TABLE invoices (total); INSERT INTO invoices VALUES (12);"
BAD_FILES = {
    "text": (lambda path: path.write_text("my notes\n" * 2000), "is not a database"),
    "one byte": (lambda path: path.write_text("x"), "is not a database"),
    "foreign": (another_programs(FOREIGN), "another program's"),
    "foreign in WAL": (another_programs("PRAGMA journal_mode = WAL;" + FOREIGN), "another program"),
    "foreign, empty": (another_programs("PRAGMA application_id = 7"), "another program's"),
    "foreign, our names": (
        another_programs(
            "CREATE TABLE reflections (angle); CREATE TABLE eval_signals (volts);"
            "CREATE TABLE error_patterns (bits);"
        ),
        "cannot migrate",
    ),
    "newer table": (edited("UPDATE reflect_schema SET version = 99"), "newer schema (version 99)"),
    "newer header": (edited("PRAGMA user_version = 99"), "newer schema (version 99)"),
    "damaged": (damage, "is damaged"),
    "cut short": (lambda path: os.truncate(path, 20_000), "is damaged"),
}


@MOMENTS
@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_bad_file_is_left_alone(tmp_path, fault, is_running):
    spoil, cause = BAD_FILES[fault]
    store = store_in(tmp_path)
    bad = seeded(Path(tempfile.mkdtemp(dir=tmp_path)), "Some other lesson")
    spoil(bad)
    content = bad.read_bytes()
    with Server(tmp_path) as server:
        if is_running:
            server.store(OLD)  # which is now in the log alone
        else:
            seeded(tmp_path, OLD)
        good = store.rename(tmp_path / "good")
        bad.rename(store)

        assert_refused(server, cause)
        assert cause in server.refusal("recall_reflections", task=OLD)
        assert store.read_bytes() == content
        assert {file.name for file in store.parent.glob("*.db[.]*")} == set()

        good.replace(store)
        assert_recovered(server, store)


@pytest.mark.parametrize(
    "fault, cause", [("text", "is not a database"), ("foreign", "taken its place")]
)
def test_the_log_is_not_copied_into_what_was_written_over_the_store(tmp_path, fault, cause):
    store = store_in(tmp_path)
    bad = tmp_path / "bad"
    bad.touch()
    BAD_FILES[fault][0](bad)
    with Server(tmp_path) as server, Server(tmp_path) as idle:
        server.store(OLD)
        idle.recall(OLD)
        good = store.read_bytes()
        store.write_bytes(bad.read_bytes())
        assert_refused(server, cause)
        assert_refused(server, cause)
    assert store.read_bytes() == bad.read_bytes()
    store.write_bytes(good)
    with Server(tmp_path) as server:
        assert_recovered(server, store)


def test_a_schema_upgraded_under_a_running_server_is_noticed(tmp_path):
    store = store_in(tmp_path)
    with Server(tmp_path) as server:
        server.store(OLD)
        run_script(store, "UPDATE reflect_schema SET version = version + 1")
        assert_refused(server, "upgrade reflect")
        run_script(store, "UPDATE reflect_schema SET version = version - 1")
        assert_recovered(server, store)


@pytest.mark.parametrize("whole_folder", [False, True])
def test_a_deleted_store_is_made_anew(tmp_path, whole_folder):
    store = store_in(tmp_path)
    with Server(tmp_path) as first, Server(tmp_path) as second:
        first.store("Deleted with the file")
        second.store("Known to the second server alone")
        if whole_folder:
            shutil.rmtree(store.parent)
        else:
            store.unlink()
        first.store(OLD)
        assert_recovered(second, store)
    assert sorted(column(store, "SELECT lesson FROM lessons")) == [OLD, NEW]


def test_a_folder_in_the_stores_place(tmp_path):
    store_in(tmp_path).mkdir(parents=True)
    with Server(tmp_path) as server:
        assert_refused(server, "cannot be opened")
        store_in(tmp_path).rmdir()
        server.store(OLD)


def test_a_lock_held_past_the_time_out(tmp_path):
    store = seeded(tmp_path, OLD)
    with Server(tmp_path) as running, plain(store) as holder:
        running.call("get_reflection_stats")
        holder.execute("BEGIN IMMEDIATE")
        with Server(tmp_path) as starting, ThreadPoolExecutor() as pool:
            list(pool.map(assert_refused, [running, starting], ["is locked"] * 2))
            assert [found["lesson"] for found in starting.recall(OLD)] == [OLD]
            holder.execute("ROLLBACK")
            assert_recovered(starting, store)
        assert running.store(NEW)["is_duplicate"]


@pytest.mark.parametrize("fault", ["text", "foreign", "newer table", "damaged"])
def test_reflect_init_leaves_a_bad_file_alone(tmp_path, fault):
    store = seeded(tmp_path, OLD)
    BAD_FILES[fault][0](store)
    content = store.read_bytes()
    db = connect(store)
    with pytest.raises(db.DatabaseError, match=r"not a database|another program|newer|malformed"):
        db.execute("SELECT reflect_init()")
    db.close()
    assert store.read_bytes() == content


@pytest.fixture
def ordinary_user():
    """A project, and a way to start a server there that permissions apply to, as they do not to
    root. pytest's own folders, and perhaps the build's, are closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        project = home / "project"
        project.mkdir()
        options = {"program": shutil.copy(SERVER, home), "env": {"HOME": home}}
        if os.geteuid() == 0:
            options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}

        def start():
            for path in [home, *home.rglob("*")] if os.geteuid() == 0 else []:
                os.chown(path, NOBODY, NOBODY)
            return Server(project, **options)

        yield project, start


@MOMENTS
@pytest.mark.parametrize("what", ["file", "file and folder", "everything"])
def test_a_read_only_store_is_read_but_not_written(ordinary_user, what, is_running):
    project, start = ordinary_user
    store = store_in(project)
    if not is_running:
        seeded(project, OLD)
    with start() as server:
        if is_running:
            server.store(OLD)
        paths = {"file": [store], "file and folder": [store, store.parent]}.get(
            what, [store.parent, *store.parent.iterdir()]
        )
        modes = {path: path.stat().st_mode for path in paths}
        for path, mode in modes.items():
            path.chmod(mode & ~0o222)
        content = store.read_bytes()

        assert_refused(server, "is read-only")
        assert [found["lesson"] for found in server.recall(OLD)] == [OLD]
        assert server.call("get_reflection_stats")["total_reflections"] == 1
        assert store.read_bytes() == content

        for path, mode in modes.items():
            path.chmod(mode)
        assert_recovered(server, store)


def test_a_read_only_store_gives_its_lesson_at_a_failure(ordinary_user):
    project, start = ordinary_user
    error = "a.ts(1,1): error TS2304: Cannot find name 'day'."
    event = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "session_id": "s"}
    event |= {"tool_input": {"command": "tsc"}, "error": f"Exit code 2\n{error}"}
    program = shutil.copy(CLI, project.parent)
    options = {
        "cwd": project,
        "env": {"HOME": project.parent},
        "capture_output": True,
        "text": True,
    }
    if os.geteuid() == 0:
        options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    with start() as server:
        subprocess.run([program, "add", OLD, "--error", error], check=True, **options)
        store_in(project).chmod(0o400)
        hook = [program, "hook", "--agent", "claude-code"]
        assert OLD in subprocess.run(hook, input=json.dumps(event), **options).stdout
        run = [program, "run", "--", "/bin/sh", "-c", 'echo "$0"; exit 2', error]
        assert OLD in subprocess.run(run, **options).stderr
        assert OLD in json.dumps(server.call("evaluate_output", output=error, exit_code=2))


def test_a_reader_of_a_read_only_folder_sees_later_writes(ordinary_user):
    project, start = ordinary_user
    store = seeded(project, OLD)
    with start() as reader:
        store.parent.chmod(0o500)
        assert_refused(reader, "is read-only")
        assert reader.call("get_reflection_stats")["total_reflections"] == 1
        store.parent.chmod(0o700)
        with start() as writer:
            writer.store(NEW)
            assert reader.call("get_reflection_stats")["total_reflections"] == 2


def test_a_read_only_store_of_0_1_waits_for_its_migration(ordinary_user):
    project, start = ordinary_user
    store = run_script(store_in(project), STORE_0_1)
    content = store.read_bytes()
    with start() as server:
        store.chmod(0o400)
        assert_refused(server, "is read-only")
        assert list(store.parent.iterdir()) == [store] and store.read_bytes() == content
        store.chmod(0o600)
        assert server.call("get_reflection_stats")["total_reflections"] == 4


def test_a_read_only_store_of_format_1_is_read_as_it_is(ordinary_user):
    project, start = ordinary_user
    store = store_in(project)
    store.parent.mkdir()
    shell(store, input=(FIXTURES / "stores/1.sql").read_text() + "PRAGMA journal_mode = WAL;")
    content = store.read_bytes()
    store.chmod(0o400)
    with start() as server:
        assert_refused(server, "is read-only")
        assert [found["id"] for found in server.recall("pin node")] == ["node-22"]
        assert list(store.parent.iterdir()) == [store] and store.read_bytes() == content


class SmallDisk:
    """A server whose store is on a real file system of 2 MB, mounted for that server alone."""

    def __init__(self, project):
        folder = store_in(project).parent
        folder.mkdir()
        script = 'mount -t tmpfs -o size=2m small "$0" && exec "$1"'
        prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder]
        if not shutil.which("unshare") or subprocess.call([*prefix, "true"]) != 0:
            pytest.skip("this system lets no user mount a tmpfs")
        self.server = Server(project, program=server_under(project, *prefix))
        self.store = Path(f"/proc/{self.server.process.pid}/root{store_in(project)}")
        self.filler = self.store.with_name("filler")

    def fill(self, spare=0):
        self.filler.write_bytes(bytes(shutil.disk_usage(self.store.parent).free - spare))

    def copy_out(self, folder):
        """SQLite would follow the link in /proc to the other side of the mount."""
        return shutil.copytree(self.store.parent, folder / "copy") / self.store.name


@pytest.mark.parametrize("moment", ["no store", "at start", "mid-session"])
def test_a_full_disk(tmp_path, tmp_path_factory, moment):
    disk = SmallDisk(tmp_path)
    with disk.server as server:
        if moment == "at start":
            shutil.copy(seeded(tmp_path_factory.mktemp("seed"), OLD), disk.store)
        elif moment == "mid-session":
            server.store(OLD)
        content = disk.store.read_bytes() if moment != "no store" else b""
        disk.fill()
        assert_refused(server, "disk is full")
        assert disk.store.read_bytes() == content

        disk.filler.unlink()
        if moment == "no store":
            server.store(OLD)
        server.store(NEW)
        copy = disk.copy_out(tmp_path)
    assert sorted(column(copy, "SELECT lesson FROM lessons")) == [OLD, NEW]
    assert_sound(copy)


@pytest.mark.parametrize("spare", [40_000, 150_000], ids=["for the backup", "for the new tables"])
def test_a_disk_too_full_to_migrate(tmp_path, spare):
    disk = SmallDisk(tmp_path)
    with disk.server as server:
        content = run_script(tmp_path / "old.db", STORE_0_1).read_bytes()
        disk.store.write_bytes(content)
        disk.fill(spare // 4096 * 4096)
        assert_refused(server, "disk is full")
        assert disk.store.read_bytes() == content
        assert not list(disk.store.parent.glob("reflect.db.*"))
        disk.filler.unlink()
        assert server.call("get_reflection_stats")["total_reflections"] == 4


def test_a_limit_on_the_size_of_files(tmp_path):
    store = seeded(tmp_path, OLD)
    content = store.read_bytes()
    with Server(tmp_path) as server:
        usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (500_000, usual[1]))
        assert_refused(server, "disk is full", draft="code " * 200_000)
        assert store.read_bytes() == content
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
        assert_recovered(server, store)
