"""A bare MCP client, for tests that need to control every byte."""

import json
import os
import queue
import subprocess
import threading
from contextlib import suppress

from support import SERVER

PATIENCE_SECONDS = 180


class Server:
    def __init__(
        self, cwd, env=None, program=SERVER, version="2025-11-25", arguments=(), **options
    ):
        self.process = subprocess.Popen(
            [str(program), *map(str, arguments)],
            cwd=cwd,
            env={**os.environ, **{key: str(text) for key, text in (env or {}).items()}},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            **options,
        )
        self.lines = queue.Queue()
        self.last_id = 0
        threading.Thread(target=self._read, daemon=True).start()
        if version:
            client = {"name": "test", "version": "1"}
            self.greeting = self.request(
                "initialize", protocolVersion=version, capabilities={}, clientInfo=client
            )["result"]
            self.notify("notifications/initialized")

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.lines.put(line)
        self.lines.put(None)

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        status = self.close()
        assert kind or status == 0

    def close(self):
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        return self.process.wait(PATIENCE_SECONDS)

    def send_line(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def receive(self):
        line = self.lines.get(timeout=PATIENCE_SECONDS)
        if line is None:
            raise EOFError("the server closed its output")
        return json.loads(line)

    def notify(self, method, **params):
        self.send_line(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode())

    def send(self, method, **params):
        self.last_id += 1
        message = {"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}
        self.send_line(json.dumps(message).encode())
        return self.last_id

    def request(self, method, **params):
        sent = self.send(method, **params)
        reply = self.receive()
        assert reply.get("id") == sent, reply
        return reply

    def attempt(self, tool, **arguments):
        """The decoded result, and whether it is an error."""
        result = self.request("tools/call", name=tool, arguments=arguments)["result"]
        return json.loads(result["content"][0]["text"]), result.get("isError", False)

    def call(self, tool, **arguments):
        result, is_error = self.attempt(tool, **arguments)
        assert not is_error, result
        return result

    def refusal(self, tool, **arguments):
        result, is_error = self.attempt(tool, **arguments)
        assert is_error, result
        return result["error"]

    def store(self, lesson, task="a task", **arguments):
        defaults = {"critique": "", "outcome": "failure"}
        return self.call("store_reflection", task=task, lesson=lesson, **{**defaults, **arguments})

    def recall(self, task, **arguments):
        found = self.call("recall_reflections", task=task, **arguments)["reflections"]
        return [item["reflection"] for item in found]
