"""A store that is locked or crowded still gives its lessons, and loses no run."""

import contextlib
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from hook_payloads import Agent, faults
from mcp_client import Server
from stores import (
    assert_sound,
    column,
    hook_after_failure,
    made_up_words,
    store_in,
    wait_for_rows,
)
from support import CLI, connect
from teammates import wait_until

ERROR = "a.ts(1,1): error TS2304: Cannot find name 'day'."
LESSON = "Import day from the calendar module"
HOOKS = 32


@pytest.fixture
def store(tmp_path):
    subprocess.run([CLI, "add", LESSON, "--error", ERROR], cwd=tmp_path, check=True)
    return store_in(tmp_path)


@contextlib.contextmanager
def locked(store):
    with contextlib.closing(connect(store)) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


def in_hook(project):
    return hook_after_failure(project, "tsc", ERROR)


def in_run(project):
    command = [CLI, "run", "--", "sh", "-c", 'echo "$0"; exit 2', ERROR]
    return subprocess.run(command, cwd=project, capture_output=True, text=True).stderr


def in_tool(project):
    with Server(project) as server:
        return json.dumps(server.call("evaluate_output", output=ERROR, exit_code=2))


@pytest.mark.parametrize("fail", [in_hook, in_run, in_tool])
def test_a_locked_store_gives_its_lesson(tmp_path, store, fail):
    with locked(store):
        assert LESSON in fail(tmp_path)
    if fail is not in_tool:
        wait_for_rows(store, "runs", 1)


def test_a_run_that_the_background_cannot_record_is_logged(tmp_path, store):
    with contextlib.closing(connect(store)) as db:
        db.execute("BEGIN IMMEDIATE")
        in_hook(tmp_path)
        db.execute(
            "CREATE TRIGGER no BEFORE INSERT ON run_log BEGIN SELECT raise(ABORT, 'no'); END"
        )
        db.execute("COMMIT")
    wait_until(lambda: "a run was lost" in faults())


@pytest.mark.parametrize("has_store", [True, False])
def test_32_hooks_at_once_lose_no_run(tmp_path, store, has_store):
    project = tmp_path if has_store else tmp_path / "new"
    (project / ".reflect").mkdir(parents=True, exist_ok=True)

    def fail_three_times(number):
        for index in range(3):
            log = (
                f"a.ts(1,1): error TS2304: Cannot find name '{made_up_words((number, index), 1)}'."
            )
            hook_after_failure(project, f"tsc -p {number}/{index}", log, session_id=f"s{number}")

    with ThreadPoolExecutor(HOOKS) as pool:
        list(pool.map(fail_three_times, range(HOOKS)))
    for table in ("runs", "incidents"):
        wait_for_rows(store_in(project), table, 3 * HOOKS)
    assert_sound(store_in(project))


def test_a_second_try_does_not_repeat_a_run_that_has_no_id(tmp_path, store):
    payload = Agent(tmp_path).command_payload("tsc", ERROR, 2)
    del payload["tool_use_id"]
    command = [CLI, "hook", "--agent", "claude-code"]
    subprocess.run(command, input=json.dumps(payload).encode(), check=True)
    wait_for_rows(store, "runs", 1)
    [key] = column(store, "SELECT key FROM runs")
    for late_key, count in ((key, 1), ("another", 2)):
        subprocess.run([*command, "--late", late_key], input=json.dumps(payload).encode())
        assert column(store, "SELECT count(*) FROM runs") == [count]


@pytest.mark.unsanitized
def test_a_hook_that_runs_out_of_time_records_its_run_later(tmp_path, store):
    alarm = ["strace", "-o", "/dev/null", "-e", "inject=pwrite64:signal=ALRM:when=1"]
    payload = Agent(tmp_path).command_payload("tsc", "compiling\n" * 20_000 + ERROR, 2)
    done = subprocess.run(
        [*alarm, CLI, "hook", "--agent", "claude-code"],
        input=json.dumps(payload).encode(),
        capture_output=True,
    )
    assert (done.returncode, done.stdout) == (0, b"") and "out of time" in faults()
    wait_for_rows(store, "runs", 1)
    assert column(store, "SELECT count(*) FROM showings") == [0]
