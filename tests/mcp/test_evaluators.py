import json
import os
import select
import signal

import pytest
from mcp_client import PATIENCE_SECONDS, Server


def configure(folder, command, timeout=600):
    (folder / "reflect.toml").write_text(
        f"[eval.check]\ncommand = {json.dumps(command)}\ntimeout_secs = {timeout}"
    )


def evaluate(server, **arguments):
    return server.call("evaluate_output", **{"evaluators": ["check"], **arguments})["signals"]


def start(server, **params):
    arguments = {"evaluators": ["check"]}
    return server.send("tools/call", name="evaluate_output", arguments=arguments, **params)


class Family:
    """A sleeping evaluator with a stubborn child. A pipe ends when the last of them does."""

    def __init__(self, folder, timeout=600):
        os.mkfifo(folder / "pipe")
        self.pipe = os.open(folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
        command = "exec 3>pipe; (trap '' TERM; echo up >&3; sleep 600) & sleep 600"
        configure(folder, command, timeout)

    def read(self):
        assert select.select([self.pipe], [], [], PATIENCE_SECONDS)[0]
        return os.read(self.pipe, 100)

    def wait_until_running(self):
        assert self.read() == b"up\n"

    def wait_until_gone(self):
        assert self.read() == b""
        os.close(self.pipe)


def test_a_time_out_kills_the_group_and_names_its_key(server, tmp_path):
    family = Family(tmp_path, timeout=1)
    (result,) = evaluate(server)
    assert result["passed"] is False
    assert "eval.check.timeout_secs" in result["summary"]
    family.wait_until_running()
    family.wait_until_gone()


def test_other_calls_are_served_and_a_cancelled_one_is_not_answered(server, tmp_path):
    family = Family(tmp_path)
    running = start(server)
    family.wait_until_running()
    assert server.request("ping")["result"] == {}
    server.store("Close the pool")
    assert server.call("evaluate_output", output="", exit_code=0)["signals"][0]["passed"]
    server.notify("notifications/cancelled", requestId=running)
    family.wait_until_gone()
    assert server.request("ping")["result"] == {}


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, None])
def test_the_server_takes_its_children_with_it(tmp_path, ending):
    family = Family(tmp_path)
    with Server(tmp_path) as server:
        start(server)
        family.wait_until_running()
        if ending:
            server.process.send_signal(ending)
        else:
            server.process.stdin.close()
        family.wait_until_gone()


def test_progress_grows_until_the_answer(server, tmp_path):
    configure(tmp_path, "until test -e done; do sleep 0.05; done")
    running = start(server, _meta={"progressToken": "token"})
    first, second = server.receive()["params"], server.receive()["params"]
    assert first["progressToken"] == "token"
    assert first["progress"] < second["progress"]
    (tmp_path / "done").touch()
    while "id" not in (message := server.receive()):
        assert message["method"] == "notifications/progress"
    assert message["id"] == running


@pytest.mark.parametrize(
    ("command", "passed", "words"),
    [
        ("cat", True, ""),
        ("sleep 600 & echo done", True, ""),
        ("echo it broke >&2; exit 3", False, "it broke"),
        ("kill -SEGV $$", False, "signal"),
        ("no-such-program-here", False, "not found"),
    ],
)
def test_how_a_command_ends_decides(server, tmp_path, command, passed, words):
    configure(tmp_path, command)
    (result,) = evaluate(server)
    assert result["passed"] is passed
    assert words in json.dumps(result)


def test_evaluators_run_in_order_in_the_directory_with_its_programs(server, tmp_path):
    program = tmp_path / ".venv/bin/pytest"
    program.parent.mkdir(parents=True)
    program.write_text("#!/bin/sh\ntouch ran\n")
    program.chmod(0o755)
    (tmp_path / "app").mkdir()
    configure(tmp_path, "test -e ran")
    results = evaluate(server, evaluators="check,pytest,check", working_dir="app")
    assert [result["passed"] for result in results] == [False, True, True]
    assert (tmp_path / "app/ran").exists()


def test_a_command_needs_the_users_own_permission(server, tmp_path, private_home):
    permission = "[security]\nallow_commands = true"
    (tmp_path / "reflect.toml").write_text(permission)
    assert "cargo_test" in server.refusal("evaluate_output", evaluators=["touch ran"])
    assert not (tmp_path / "ran").exists()
    (private_home / ".config/reflect").mkdir(parents=True)
    (private_home / ".config/reflect/reflect.toml").write_text(permission)
    assert evaluate(server, evaluators=["touch ran"])[0]["passed"]
    assert (tmp_path / "ran").exists()


def test_the_verdict_survives_a_broken_store(server, tmp_path):
    (tmp_path / ".reflect").mkdir()
    (tmp_path / ".reflect/reflect.db").write_text("not a database " * 100)
    result = server.call("evaluate_output", output="boom", exit_code=1)
    assert result["signals"][0]["passed"] is False
    assert "not a database" in result["warnings"][0]


def test_an_evaluator_runs_in_its_cwd_unless_the_call_names_a_folder(server, tmp_path):
    for name in ("api", "web"):
        (tmp_path / name).mkdir()
    (tmp_path / "reflect.toml").write_text("[eval.check]\ncommand = 'touch ran'\ncwd = 'api'")
    evaluate(server)
    assert list(tmp_path.rglob("ran")) == [tmp_path / "api/ran"]
    evaluate(server, working_dir="web")
    assert (tmp_path / "web/ran").exists()
