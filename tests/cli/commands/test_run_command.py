"""`reflect run`."""

import os
import signal
import subprocess

import pytest
from hook_payloads import Agent, log
from mcp_client import Server
from support import CLI

FAILS = log("tsc/plain")


def run(folder, *words, **options):
    return subprocess.run(
        [CLI, "run", "--", *words], cwd=folder, capture_output=True, timeout=120, **options
    )


@pytest.fixture
def check(tmp_path):
    """A script that fails with whatever the file `errors` holds."""
    (tmp_path / "errors").write_text(FAILS)
    (tmp_path / "check").write_text("#!/bin/sh\ncat errors\n! test -s errors\n")
    (tmp_path / "check").chmod(0o755)
    return "./check"


def test_streams_and_arguments_pass_through_untouched(tmp_path):
    data = os.urandom(1_000_000)
    script = 'cat; printf %s "$1" >&2'
    done = run(tmp_path, "sh", "-c", script, "sh", "$HOME; *", input=data)
    assert (done.returncode, done.stdout, done.stderr) == (0, data, b"$HOME; *")
    assert list(tmp_path.iterdir()) == []


def test_joined_streams_keep_their_order(tmp_path):
    words = [CLI, "run", "sh", "-c", "for i in 1 2 3; do echo a$i; echo b$i >&2; done"]
    output = subprocess.check_output(words, cwd=tmp_path, stderr=subprocess.STDOUT)
    assert output.split() == b"a1 b1 a2 b2 a3 b3".split()


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["sh", "-c", "exit 42"], 42),
        (["sh", "-c", "kill -KILL $$"], -signal.SIGKILL),
        (["./missing"], 127),
        (["/"], 126),
    ],
)
def test_the_status_passes_through(tmp_path, words, status):
    assert run(tmp_path, *words).returncode == status


def test_a_signal_reaches_the_command_and_nothing_is_recorded(tmp_path, check):
    script = f"trap 'exit 7' TERM; {check}; echo ready; while :; do sleep 0.05; done"
    with subprocess.Popen(
        [CLI, "run", "sh", "-c", script], cwd=tmp_path, stdout=subprocess.PIPE
    ) as process:
        assert b"ready\n" in process.stdout
        process.terminate()
        assert process.wait(120) == 7
    assert not (tmp_path / ".reflect").exists()


def test_a_closed_output_stops_the_command(tmp_path):
    with subprocess.Popen([CLI, "run", "yes"], cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.wait(120) == -signal.SIGPIPE


def test_what_the_command_leaves_running_is_not_waited_for(tmp_path):
    left_running = int(run(tmp_path, "sh", "-c", "sleep 600 & echo $!").stdout)
    os.kill(left_running, signal.SIGKILL)  # fails if it had ended


def test_lessons_follow_every_failure_and_gain_from_a_pass(tmp_path, check):
    assert run(tmp_path, check).stderr == b""
    with Server(tmp_path) as server:
        signals = server.call("evaluate_output", output=FAILS, exit_code=1)["signals"]
        arguments = {"task": "a task", "critique": "", "outcome": "failure"}
        server.call("reflect_on_output", lesson="Mind the types", signals=signals, **arguments)
    for errors in ("", FAILS, FAILS, ""):
        (tmp_path / "errors").write_text(errors)
        done = run(tmp_path, check, text=True)
        assert (done.returncode, done.stdout) == (bool(errors), errors)
        assert ("Mind the types" in done.stderr) == bool(errors)
    assert Agent(tmp_path).query("SELECT helpful FROM votes") == [{"helpful": 1}]


def test_a_damaged_store_changes_neither_output_nor_status(tmp_path, check):
    (tmp_path / ".reflect").mkdir()
    (tmp_path / ".reflect/reflect.db").write_bytes(b"rubbish" * 1000)
    for errors in (FAILS, ""):
        (tmp_path / "errors").write_text(errors)
        done = run(tmp_path, check, text=True)
        assert (done.returncode, done.stdout) == (bool(errors), errors)
        assert "not recorded" in done.stderr
