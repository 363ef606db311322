import json
import subprocess

import pytest
from mcp_client import Server
from support import SERVER

PREFIX = "io.modelcontextprotocol/"
MODERN = {f"{PREFIX}protocolVersion": "2026-07-28", f"{PREFIX}clientCapabilities": {}}


@pytest.mark.parametrize(
    ("asked", "answered"),
    [(version, version) for version in ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")]
    + [("2026-07-28", "2025-11-25"), ("1999-01-01", "2025-11-25")],
)
def test_the_handshake_agrees_on_a_version(tmp_path, asked, answered):
    with Server(tmp_path, version=asked) as server:
        assert server.greeting["protocolVersion"] == answered
        assert "recall_reflections" in server.greeting["instructions"]
        assert server.request("ping")["result"] == {}


def test_the_modern_era_needs_no_handshake_and_starting_creates_nothing(tmp_path):
    with Server(tmp_path, version=None) as server:
        for method in ("server/discover", "tools/list"):
            result = server.request(method, _meta=MODERN)["result"]
            assert (result["resultType"], result["cacheScope"]) == ("complete", "private")
            assert result["_meta"][f"{PREFIX}serverInfo"]["name"] == "reflect"
        assert "resultType" not in server.request("tools/list")["result"]
        listening = server.send("subscriptions/listen", _meta=MODERN)
        assert server.receive()["params"]["_meta"] == {f"{PREFIX}subscriptionId": listening}
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("method", "params", "code"),
    [
        ("resources/list", {}, -32601),
        ("ping", {"_meta": MODERN}, -32601),
        ("server/discover", {}, -32602),
        ("tools/list", {"cursor": "2"}, -32602),
        ("tools/list", {"_meta": {f"{PREFIX}protocolVersion": "2026-07-28"}}, -32602),
        ("tools/list", {"_meta": {**MODERN, f"{PREFIX}protocolVersion": "2031-01-01"}}, -32022),
        ("tools/call", {"name": "nothing"}, -32602),
        ("tools/call", {"name": "get_error_patterns", "arguments": [1]}, -32602),
    ],
)
def test_a_bad_request_gets_its_code(server, method, params, code):
    assert server.request(method, **params)["error"]["code"] == code


@pytest.mark.parametrize(
    ("line", "code", "echoed_id"),
    [
        (b"{", -32700, None),
        (b'{"jsonrpc":"2.0","id":1,"method":"ping",}', -32700, None),
        (b"\xff\xfe", -32700, None),
        (b"12", -32600, None),
        (b'{"id":5,"method":"ping"}', -32600, 5),
        (b'{"jsonrpc":"2.0","id":null,"method":"ping"}', -32600, None),
        (b'{"jsonrpc":"2.0","id":5,"method":"ping","params":7}', -32602, 5),
        (b'[{"jsonrpc":"2.0","id":1,"method":"ping"}]', -32600, None),
        (b'{"id":"deep","params":' + b"[" * 500 + b"]" * 500 + b"}", -32600, "deep"),
        (b'{"params":"' + b"x" * 34_000_000 + b'","id":9}', -32600, 9),
    ],
    ids=lambda each: str(each)[:30],
)
def test_a_bad_line_is_answered_and_the_next_is_served(server, line, code, echoed_id):
    server.send_line(line)
    reply = server.receive()
    assert (reply["error"]["code"], reply.get("id")) == (code, echoed_id)
    assert server.request("ping")["result"] == {}


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18"])
def test_before_2025_11_25_every_error_has_an_id(tmp_path, version):
    lines = {b"{": None, b"12": None, b'{"jsonrpc":"2.0","id":7,"method":"ping",}': 7}
    with Server(tmp_path, version=version) as server:
        for line, echoed_id in lines.items():
            server.send_line(line)
            assert server.receive()["id"] == echoed_id


def test_from_2025_11_25_an_unreadable_id_is_left_out(server):
    server.send_line(b"{")
    assert "id" not in server.receive()


@pytest.mark.parametrize("token", [0, -1, 2**70, "", 'a"\\é'])
def test_an_id_is_echoed_unchanged(server, token):
    server.send_line(json.dumps({"method": "ping", "id": token, "jsonrpc": "2.0"}).encode() + b"\r")
    assert server.receive()["id"] == token


def test_notifications_responses_and_blank_lines_get_no_answer(server):
    server.notify("notifications/unheard-of")
    server.notify("notifications/cancelled", requestId=77)
    server.send_line(b'{"jsonrpc":"2.0","id":1,"result":{}}\n')
    assert server.request("ping")["result"] == {}


def test_a_batch_is_answered_as_one(tmp_path):
    (tmp_path / "reflect.toml").write_text("[eval.slow]\ncommand = 'sleep 0.1'")
    call = {"name": "evaluate_output", "arguments": {"evaluators": ["slow"]}}
    batch = [
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        {"jsonrpc": "2.0", "id": 2, "method": "ping"},
    ]
    with Server(tmp_path, version="2025-03-26") as server:
        server.send_line(json.dumps(batch[1:2]).encode())
        server.send_line(json.dumps(batch).encode())
        assert sorted(reply["id"] for reply in server.receive()) == [1, 2]


def test_a_last_line_without_a_newline_is_served(tmp_path):
    request = b'{"jsonrpc":"2.0","id":1,"method":"ping"}'
    done = subprocess.run([SERVER], cwd=tmp_path, input=request, capture_output=True, check=True)
    assert done.stdout == b'{"jsonrpc":"2.0","id":1,"result":{}}\n'


@pytest.mark.parametrize(("flag", "status"), [("--version", 0), ("--help", 0), ("serve", 2)])
def test_the_command_line(flag, status):
    done = subprocess.run([SERVER, flag], capture_output=True, text=True, check=False)
    assert done.returncode == status
    assert "reflect-mcp" in done.stdout + done.stderr
