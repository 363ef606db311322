"""What is acknowledged stays, however the process ends."""

import contextlib
import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp_client import Server
from stores import (
    assert_sound,
    column,
    lesson_arguments,
    made_up_words,
    query,
    seeded,
    server_under,
    store_in,
)

VICTIMS = 4
ROUNDS = 13
KILLS_EACH_ROUND = 10
ERRORS = [{"message": "ModuleNotFoundError: No module named 'yaml'"}]
SIGNALS = [{"evaluator": "pytest", "passed": False, "errors": ERRORS}]


class Victim:
    """Runs one server after another until it is killed, and remembers what they acknowledged."""

    def __init__(self, project, seed):
        self.project = project
        self.random = random.Random(seed)
        self.kept = {}
        self.voted = set()
        self.forgotten = set()
        self.kills = 0

    def work(self, server):
        lesson = made_up_words(self.random.random())
        draft = "code " * self.random.choice([0, 0, 0, 20_000])
        arguments = lesson_arguments(lesson, signals=SIGNALS, draft=draft)
        id = server.call("reflect_on_output", **arguments)["reflection_id"]
        if self.random.random() < 0.02:
            server.call("forget_reflection", reflection_id=id)
            self.forgotten.add(id)
            return
        self.kept[id] = lesson
        server.call("rate_reflection", reflection_id=id, helpful=True)
        self.voted.add(id)

    def live_and_die(self):
        """Some die while starting. The rest die after a write, so a slow machine still writes."""
        server = Server(self.project)
        if self.random.random() < 0.7:
            self.work(server)
        killer = threading.Timer(self.random.uniform(0, 0.02), server.process.kill)
        killer.start()
        with contextlib.suppress(EOFError, BrokenPipeError):
            while True:
                self.work(server)
        killer.join()
        assert server.close() == -9
        self.kills += 1


def test_every_acknowledged_write_survives_over_500_kills(tmp_path):
    store = store_in(tmp_path)
    victims = [Victim(tmp_path, seed) for seed in range(VICTIMS)]
    for number in range(ROUNDS):
        # Alone, each server must recover the log. Together, the others carry on around a corpse.
        with ThreadPoolExecutor(VICTIMS if number % 3 else 1) as pool:
            list(pool.map(lambda v: [v.live_and_die() for _ in range(KILLS_EACH_ROUND)], victims))
        assert_sound(store)
        lessons = dict(query(store, "SELECT id, lesson FROM lessons"))
        voted = set(column(store, "SELECT id FROM lessons WHERE validation_count = 1"))
        for victim in victims:
            assert victim.kept.items() <= lessons.items()
            assert victim.voted <= voted
            assert victim.forgotten.isdisjoint(lessons)
    assert sum(victim.kills for victim in victims) > 500
    assert column(store, "SELECT count(*) FROM lessons WHERE signals = '[]'") == [0]
    assert column(store, "SELECT count(*) FROM lesson_errors") == [len(lessons)]


@pytest.mark.unsanitized
@pytest.mark.parametrize("call", ["pwrite64", "fdatasync", "fsync", "unlink", "ftruncate"])
def test_a_kill_while_the_store_is_being_made_leaves_a_usable_one(tmp_path, call):
    for count in (1, 2, 3, 4, 6, 14, 40):
        project = tmp_path / str(count)
        project.mkdir()
        injection = f"inject={call}:signal=KILL:when={count}"
        program = server_under(tmp_path, "strace", "-o", "/dev/null", "-e", injection)
        server = Server(project, program=program)
        acknowledged = []
        with contextlib.suppress(EOFError):
            acknowledged.append(server.store("Close the pool")["reflection_id"])
        status = server.close()
        with Server(project) as server:
            acknowledged.append(server.store("Pin the compiler")["reflection_id"])
        assert set(acknowledged) <= set(column(store_in(project), "SELECT id FROM lessons"))
        assert_sound(store_in(project))
        if status == 0:
            break


def traced_calls(trace):
    """(name, the descriptor's file, the other arguments) of each call that succeeded."""
    return re.findall(r"^(\w+)\(\d+<([^>]*)>(.*)\) += \d+$", trace.read_text(), re.M)


def traced_server(project, trace):
    calls = "trace=write,pwrite64,fsync,fdatasync,fcntl"
    return Server(project, program=server_under(project, "strace", "-yo", trace, "-e", calls))


@pytest.mark.unsanitized
def test_a_write_is_synced_before_it_is_acknowledged(tmp_path):
    trace = tmp_path / "trace"
    with traced_server(tmp_path, trace) as server:
        id = server.store("Close the pool")["reflection_id"]
        server.recall("close the pool")  # whose bookkeeping turns syncing off for a while
        server.call("reflect_on_output", **lesson_arguments("Pin the compiler", signals=SIGNALS))
        server.store("Close the pool")
        server.call("rate_reflection", reflection_id=id, helpful=True)
        server.call("forget_reflection", reflection_id=id)

    replies = []
    written, unsynced = set(), set()
    for name, file, _ in traced_calls(trace):
        if name == "write" and file.startswith("pipe:"):
            replies.append((bool(written), set(unsynced)))
            written.clear()
        elif name == "pwrite64" and file.endswith(("reflect.db", "reflect.db-wal")):
            written.add(file)
            unsynced.add(file)
        elif name.endswith("sync"):
            unsynced.discard(file)
    assert replies == [(has_written, set()) for has_written in (0, 1, 0, 1, 1, 1, 1)]


@pytest.mark.unsanitized
def test_a_store_without_a_log_syncs_the_removal_of_its_journal(tmp_path):
    """One restored from a dump is such a store. A journal that came back would undo the write."""
    store = seeded(tmp_path, "Close the pool")
    query(store, "PRAGMA journal_mode = DELETE")
    trace = tmp_path / "trace"
    with traced_server(tmp_path, trace) as server:
        server.store("Pin the compiler")
    synced = [file for name, file, _ in traced_calls(trace) if name.endswith("sync")]
    assert synced[-2:] == [str(store.resolve()), str(store.resolve().parent)]


@pytest.mark.unsanitized
def test_the_file_is_only_written_under_a_lock_that_excludes_commits(tmp_path):
    # The offsets are those of SQLite's file formats.
    excluding = {("reflect.db-shm", 120), ("reflect.db", 0x40000002)}
    trace = tmp_path / "trace"
    with traced_server(tmp_path, trace) as server:
        for index in range(5):
            arguments = lesson_arguments(made_up_words(index), draft="code " * 300_000)
            id = server.call("reflect_on_output", **arguments)["reflection_id"]
        server.call("forget_reflection", reflection_id=id)

    held, writes = set(), 0
    for name, file, arguments in traced_calls(trace):
        file = file.rpartition("/")[2]
        if lock := re.search(r"F_SETLK, .*l_type=(\w+).*l_start=(\d+), l_len=(\d+)", arguments):
            start, size = int(lock[2]), int(lock[3]) or 1 << 62
            covered = {(f, at) for f, at in excluding if f == file and start <= at < start + size}
            held = held | covered if lock[1] == "F_WRLCK" else held - covered
        elif name == "pwrite64" and file == "reflect.db":
            assert held
            writes += 1
    assert writes > 2000
