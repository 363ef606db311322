"""The evaluator runner, on real processes."""

import json
import os
import select
import shutil
import signal
import socket
import subprocess

import pytest
from places import write
from support import BUILD

PATIENCE = 60
STUBBORN = "exec 3>alive; trap '' TERM; sleep 600 & echo >&3; sleep 600"


def start(folder, *commands, timeout=600, checkout=None):
    words = [BUILD / "drivers/runner", folder, checkout or folder, str(timeout), *commands]
    return subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def finish(process, order=""):
    output, _ = process.communicate(order, timeout=PATIENCE)
    assert process.returncode == 0
    return [json.loads(line) for line in output.splitlines()]


def failure(folder, command, **options):
    [result] = finish(start(folder, command, **options))
    assert result["passed"] is False
    return json.dumps(result)


@pytest.fixture
def alive(tmp_path):
    """Reads a pipe that a command's processes hold: it ends when the last of them is gone."""
    os.mkfifo(tmp_path / "alive")
    descriptor = os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK)

    def read():
        assert select.select([descriptor], [], [], PATIENCE)[0]
        return os.read(descriptor, 100)

    yield read
    os.close(descriptor)


def test_several_commands_run_at_once(tmp_path):
    os.mkfifo(tmp_path / "meeting")
    results = finish(start(tmp_path, "cat meeting", "echo >meeting; exit 3", "true"))
    assert [result["passed"] for result in results] == [True, False, True]


def test_both_streams_arrive_in_order_up_to_the_last_byte(tmp_path):
    command = "yes 'filler line' | head -c 20000000; echo one; echo two >&2; printf three; exit 1"
    assert r"one\ntwo\nthree" in failure(tmp_path, command)


def test_the_command_has_no_input_and_default_signals(tmp_path):
    process = start(tmp_path, "cat; yes 2>complaint | head -1")
    assert process.wait(PATIENCE) == 0
    assert finish(process)[0]["passed"]
    assert (tmp_path / "complaint").read_text() == ""


def test_a_time_out_names_its_key_and_ends_the_group(tmp_path, alive):
    assert "eval.job.timeout_secs" in failure(tmp_path, STUBBORN, timeout=1)
    assert (alive(), alive()) == (b"\n", b"")


def test_exiting_with_0_at_the_time_out_is_no_pass(tmp_path):
    assert "timed out" in failure(tmp_path, "trap 'exit 0' TERM; sleep 600 & wait", timeout=1)


@pytest.mark.parametrize(("order", "verdicts"), [("c", [False]), ("f", [])])
def test_cancelling_or_freeing_ends_the_group(tmp_path, alive, order, verdicts):
    process = start(tmp_path, STUBBORN)
    assert alive() == b"\n"
    assert [result["passed"] for result in finish(process, order)] == verdicts
    assert alive() == b""


def test_a_background_process_is_ended_and_not_awaited(tmp_path, alive):
    assert finish(start(tmp_path, "exec 3>alive; trap '' TERM; sleep 600 & echo >&3"))[0]["passed"]
    assert (alive(), alive()) == (b"\n", b"")


def test_a_process_that_leaves_the_group_is_not_awaited(tmp_path):
    command = "bash -c 'set -m; sleep 600 & echo $! >pid'"
    try:
        assert finish(start(tmp_path, command))[0]["passed"]
    finally:
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)


def test_the_end_of_the_output_is_not_the_exit(tmp_path):
    failure(tmp_path, "exec >&- 2>&-; sleep 0.2; exit 1")


def test_each_fault_is_named(tmp_path):
    assert "killed by signal 9" in failure(tmp_path, "kill -9 $$")
    assert "gone does not exist" in failure(tmp_path / "gone", "true")
    assert "not a usable folder" in failure(write(tmp_path / "file", ""), "true")


def test_the_projects_tools_come_first(tmp_path):
    for path in ("app/node_modules/.bin/ls", ".venv/bin/ls", ".venv/bin/cat"):
        write(tmp_path / path, f"#!/bin/sh\necho {path} >>ran\n").chmod(0o755)
    finish(start(tmp_path / "app", "ls; cat", checkout=tmp_path))
    assert (tmp_path / "app/ran").read_text() == "app/node_modules/.bin/ls\n.venv/bin/cat\n"


@pytest.mark.skipif(not shutil.which("npx"), reason="needs npm")
def test_npx_asks_no_registry_for_a_missing_tool(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as registry:
        for name in ("npm_config_registry", "NPM_CONFIG_REGISTRY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{registry.getsockname()[1]}")
        monkeypatch.setenv("npm_config_update_notifier", "false")
        assert "absent-tool: command not found" in failure(tmp_path, "npx absent-tool --noEmit")
        assert select.select([registry], [], [], 0)[0] == []
