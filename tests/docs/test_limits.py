"""Input up to each stated limit is taken, and input past it is refused by name."""

import json
import re

import pytest
from mcp_client import Server
from stores import column, lesson_arguments, seeded, store_in
from support import ROOT

KB = 1024
MB = 1024 * KB


def text_of(size):
    return ("some words " * (size // 11 + 1))[: size - 1] + "x"


def signals_of(size):
    signals = [{"evaluator": "lint", "passed": False, "summary": ""}]
    signals[0]["summary"] = text_of(size - len(json.dumps(signals, separators=(",", ":"))))
    return signals


# The argument, how to make one of a size, the limit, and its row in the docs.
LIMITS = {
    "task": ("task", text_of, 256 * KB, "Task, critique or lesson | 256 KB"),
    "critique": ("critique", text_of, 256 * KB, "Task, critique or lesson | 256 KB"),
    "lesson": ("lesson", text_of, 256 * KB, "Task, critique or lesson | 256 KB"),
    "draft": ("draft", text_of, 4 * MB, "Draft | 4 MB"),
    "signals": ("signals", signals_of, 16 * MB, "Signals of one lesson | 16 MB"),
    "tag count": ("tags", lambda n: [f"t{i}" for i in range(n)], 100, "Tags in one call | 100"),
    "tag size": ("tags", lambda size: [text_of(size)], 200, "One tag | 200 bytes"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_field_at_and_past_its_limit(tmp_path, name):
    argument, make, limit, row = LIMITS[name]
    assert f"| {row} |" in (ROOT / "docs" / "guarantees.md").read_text()
    usual = lesson_arguments("Close the pool")
    with Server(tmp_path) as server:
        message = server.refusal("reflect_on_output", **{**usual, argument: make(limit + 1)})
        assert argument in message and str(limit) in message
        server.call("reflect_on_output", **{**usual, argument: make(limit)})
    assert column(store_in(tmp_path), "SELECT count(*) FROM lessons") == [1]


def test_a_query_at_and_past_its_limit(tmp_path):
    seeded(tmp_path, "Close the pool")
    with Server(tmp_path) as server:
        assert server.recall(text_of(4 * MB)) == []
        assert "longer than" in server.refusal("recall_reflections", task=text_of(4 * MB + 1))


def test_a_message_past_its_limit_is_answered_and_not_kept(tmp_path):
    with Server(tmp_path) as server:
        assert server.request("ping", padding="x" * (32 * MB - 100))["result"] == {}
        reply = server.request("ping", padding="x" * 32 * MB)
        assert "larger than 32 MB" in reply["error"]["message"]
        assert server.request("ping")["result"] == {}


@pytest.mark.parametrize("depth, is_taken", [(200, True), (201, False), (1_000_000, False)])
def test_the_depth_of_json(tmp_path, depth, is_taken):
    nest = b"[" * (depth - 2) + b"]" * (depth - 2)
    with Server(tmp_path) as server:
        server.send_line(b'{"jsonrpc":"2.0","id":7,"method":"ping","params":{"a":%b}}' % nest)
        reply = server.receive()
    assert reply["id"] == 7
    assert reply["result"] == {} if is_taken else "200" in reply["error"]["message"]


@pytest.mark.parametrize(
    "config, cause",
    [
        ("a = " + "[" * 100_000, r"reflect\.toml:1.*(deep|nest)"),
        ("# padding\n" * 110_000, r"reflect\.toml.*larger"),
    ],
    ids=["TOML depth", "TOML size"],
)
def test_a_config_past_a_limit(tmp_path, config, cause):
    (tmp_path / "reflect.toml").write_text(config)
    with Server(tmp_path) as server:
        message = server.refusal("reflect_on_output", **lesson_arguments("x"))
    assert re.search(cause, message)


def test_a_regex_past_its_limit_is_skipped_and_named(tmp_path):
    (tmp_path / "reflect.toml").write_text(
        '[[patterns]]\nregex = "^(a+)+$"\nid = "slow"\ncategory = "x"\n'
    )
    with Server(tmp_path) as server:
        answer = server.call("evaluate_output", output="a.ts(1,2): error TS1: " + "a" * 60 + "b")
    [signal] = answer["signals"]
    assert len(signal["errors"]) == 1 and re.search("slow.*skipped", signal["summary"])
