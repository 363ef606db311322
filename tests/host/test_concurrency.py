"""Many processes on one store."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp_client import Server
from stores import (
    assert_sound,
    column,
    hook_after_failure,
    made_up_words,
    plain,
    query,
    seeded,
    store_in,
    wait_for_rows,
)
from support import BUILD

WRITERS = 16
LESSONS_EACH = 200
LONG_LOG_BYTES = 1000 * 4096


def together(project, work):
    """Starts the servers, and then lets them all loose at once."""
    start = threading.Barrier(WRITERS)

    def run(number):
        with Server(project) as server:
            start.wait(120)
            return work(server, number)

    with ThreadPoolExecutor(WRITERS) as pool:
        return list(pool.map(run, range(WRITERS)))


def test_sixteen_servers_on_a_missing_store_lose_nothing(tmp_path):
    log = store_in(tmp_path).with_name("reflect.db-wal")
    log_sizes = []

    def write(server, number):
        written = {}
        for index in range(LESSONS_EACH):
            lesson = made_up_words((number, index))
            result = server.store(lesson, task=f"writer {number}")
            assert not result["is_duplicate"]
            written[result["reflection_id"]] = lesson
            log_sizes.append(log.stat().st_size)
            if index % 20 == 0:
                assert server.recall(lesson)[0]["id"] == result["reflection_id"]
        return written

    written = {id: lesson for part in together(tmp_path, write) for id, lesson in part.items()}
    assert len(written) == WRITERS * LESSONS_EACH
    assert dict(query(store_in(tmp_path), "SELECT id, lesson FROM lessons")) == written
    assert_sound(store_in(tmp_path))
    # Never checkpointed, these writes make a log of over 100 MB.
    assert max(log_sizes) < 10 * LONG_LOG_BYTES


def test_hooks_and_servers_start_together_on_a_missing_store(tmp_path):
    def work(server, number):
        for index in range(3):
            name = made_up_words((number, index), 1)
            if number % 2:
                server.store(name)
            else:
                log = f"FAILED test_a.py::test_{name} - KeyError: '{name}'\n1 failed in 0.1s"
                hook_after_failure(tmp_path, f"pytest -k {name}", log)

    together(tmp_path, work)
    store = store_in(tmp_path)
    assert_sound(store)
    assert column(store, "SELECT count(*) FROM lessons") == [24]
    wait_for_rows(store, "incidents", 24)


@pytest.mark.parametrize("attempt", range(4))
def test_the_same_lesson_from_all_is_stored_once(tmp_path, attempt):
    results = together(
        tmp_path, lambda server, number: server.store("Close the pool", tags=[f"tag{number}"])
    )
    assert len({result["reflection_id"] for result in results}) == 1
    assert sum(not result["is_duplicate"] for result in results) == 1
    store = store_in(tmp_path)
    assert column(store, "SELECT json_array_length(tags) FROM lessons") == [WRITERS]
    assert_sound(store)


def test_no_vote_is_lost(tmp_path):
    store = seeded(tmp_path, "Close the pool")
    [id] = column(store, "SELECT id FROM lessons")

    def vote(server, number):
        for _ in range(10):
            server.call("rate_reflection", reflection_id=id, helpful=number % 4 > 0)

    together(tmp_path, vote)
    assert query(store, "SELECT validation_count, contradiction_count FROM lessons") == [(120, 40)]


def test_forgetting_amid_writes_loses_no_other_lesson(tmp_path):
    def work(server, number):
        ids = [server.store(made_up_words((number, i)))["reflection_id"] for i in range(6)]
        assert server.call("forget_reflection", reflection_id=ids.pop(0)) == {"deleted": True}
        return [*ids, server.store(made_up_words(number))["reflection_id"]]

    kept = [id for ids in together(tmp_path, work) for id in ids]
    assert sorted(column(store_in(tmp_path), "SELECT id FROM lessons")) == sorted(kept)
    assert_sound(store_in(tmp_path))


def test_a_checkpoint_copies_nothing_while_another_has_the_write_lock(tmp_path):
    """SQLite's own would go on without the lock, which is what the WAL-reset bug needs."""
    store = seeded(tmp_path, "Close the pool")
    size = store.stat().st_size
    command = [BUILD / "drivers" / "checkpoint", store]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as host, plain(store) as other:

        def tell(line):
            print(line, file=host.stdin, flush=True)
            assert host.stdout.readline() == "0\n"

        tell(f"CREATE TABLE bulk AS SELECT zeroblob({LONG_LOG_BYTES + 100_000}) AS bytes")
        other.execute("BEGIN IMMEDIATE")
        tell("trim")
        assert store.stat().st_size == size

        other.execute("ROLLBACK")
        tell("INSERT INTO bulk VALUES (1)")
        tell("trim")
        assert store.stat().st_size > LONG_LOG_BYTES


def test_a_log_that_grew_behind_a_reader_shrinks_again(tmp_path):
    store = seeded(tmp_path, "Close the pool")
    log = store.with_name("reflect.db-wal")
    with Server(tmp_path) as server, plain(store) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM reflections").fetchall()
        for index in range(3):
            server.call(
                "reflect_on_output",
                task="t",
                critique="",
                outcome="failure",
                lesson=made_up_words(index),
                draft="code " * 700_000,
            )
        assert log.stat().st_size > 2 * LONG_LOG_BYTES
        reader.execute("COMMIT")
        server.store("Pin the compiler")
        assert log.stat().st_size < LONG_LOG_BYTES
