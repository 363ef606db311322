"""Starting and timing reflect and its peers. One client speaks to all three servers."""

import json
import os
import re
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager
from pathlib import Path
from time import perf_counter
from typing import Self

from support import BUILD, ROOT, SERVER

from .corpus import Record

BENCH = BUILD / "bench"
PEERS = ROOT / os.environ.get("BENCH_PEERS", BENCH / "peers")
MODEL = BUILD / "model"
STORE = Path(".reflect/reflect.db")

Command = list[str | os.PathLike[str]]
FLOOR: Command = [BENCH / "floor", STORE]


@contextmanager
def empty_project() -> Iterator[Path]:
    """A git checkout with a home folder beside it. Under build/, since /tmp may never sync."""
    (BENCH / "scratch").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=BENCH / "scratch") as home:
        project = Path(home) / "project"
        subprocess.run(["git", "init", "--quiet", project], check=True)
        (project / STORE).parent.mkdir()
        yield project


class Process:
    """A program in a project, without the user's own settings. Its clock starts at the spawn."""

    def __init__(self, command: Command, project: Path, **settings: str) -> None:
        home = project.parent
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), **settings}
        self.command = command
        self.log = home / "stderr.log"
        stdin, to_child = os.pipe()
        from_child, stdout = os.pipe()
        self.input = os.fdopen(to_child, "wb")
        self.output = os.fdopen(from_child, "rb")
        # Not subprocess, whose own work would be on both sides of a ratio and pull it towards 1.
        with self.log.open("ab") as log, chdir(project):
            streams = enumerate([stdin, stdout, log.fileno()])
            actions = [(os.POSIX_SPAWN_DUP2, file, number) for number, file in streams]
            self.started = perf_counter()
            self.pid = os.posix_spawnp(command[0], command, environment, file_actions=actions)
        os.close(stdin)
        os.close(stdout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.input.close()
        self.status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        self.output.close()

    def fault(self, what: str) -> RuntimeError:
        log = self.log.read_text(errors="replace")[-2000:]
        return RuntimeError(f"{self.command!r}: {what}\n{log}")

    def age(self) -> float:
        return perf_counter() - self.started

    def peak_bytes(self) -> int:
        """From Linux's /proc, since getrusage would include the Python that spawned it."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def run(command: Command, project: Path, given: bytes = b"") -> tuple[float, bytes]:
    """The seconds from spawn to exit, and the output."""
    with Process(command, project) as process:
        process.input.write(given)
        process.input.close()
        output = process.output.read()
    seconds = process.age()
    if process.status:
        raise process.fault(f"exit status {process.status}")
    return seconds, output


@contextmanager
def floor_project() -> Iterator[Path]:
    """Its store has one table with one row, and a write-ahead log as ours has."""
    with empty_project() as project:
        with closing(sqlite3.connect(project / STORE)) as db:
            db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE notes AS SELECT 'a' AS text")
        yield project


class Server(Process):
    """reflect's server. The peers differ in their command and in how they are asked to recall."""

    def __init__(self, project: Path) -> None:
        command, settings = self.launch(project)
        super().__init__(command, project, **settings)
        self.last_id = 0
        self.answered = 0.0
        client = {"name": "bench", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.input.write(b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n')

    def launch(self, project: Path) -> tuple[Command, dict[str, str]]:
        return [SERVER], {"REFLECT_MODEL": str(MODEL)}

    def request(self, method: str, **params: object) -> tuple[float, Record]:
        """The seconds from writing the request to reading the reply's line, and the result."""
        self.last_id += 1
        message = {"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}
        line = json.dumps(message).encode() + b"\n"
        sent = perf_counter()
        self.input.write(line)
        self.input.flush()
        line = self.output.readline()
        self.answered = perf_counter()
        reply = json.loads(line or "{}")
        if reply.get("id") != self.last_id or "result" not in reply:
            raise self.fault(f"{method} got {line!r}")
        return self.answered - sent, reply["result"]

    def call(self, tool: str, **arguments: object) -> tuple[float, str]:
        seconds, result = self.request("tools/call", name=tool, arguments=arguments)
        text = result["content"][0]["text"]
        if result.get("isError") or re.match(r'\W*"?error', text, re.IGNORECASE):
            raise self.fault(f"{tool} got {text}")
        return seconds, text

    def settle(self, seconds: float) -> float:
        """Waits out what the server does after a reply, which would slow the next one measured."""
        self.request("ping")
        return seconds

    def recall(self, query: str) -> tuple[float, bool]:
        """The seconds taken, and whether anything was found."""
        seconds, text = self.call("recall_reflections", task=query)
        result = json.loads(text)
        if result.get("note"):
            raise self.fault(result["note"])
        return seconds, bool(result["reflections"])


class RustServer(Server):
    def launch(self, project: Path) -> tuple[Command, dict[str, str]]:
        return [PEERS / "rust/bin/reflect-mcp"], {}

    def recall(self, query: str) -> tuple[float, bool]:
        return super().recall(" OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)))


class MmsServer(Server):
    """mcp-memory-service, which finds the model in its cache and downloads nothing."""

    def launch(self, project: Path) -> tuple[Command, dict[str, str]]:
        cache = project.parent / ".cache/mcp_memory/onnx_models/all-MiniLM-L6-v2"
        if not cache.exists():
            cache.mkdir(parents=True)
            (cache / "onnx").symlink_to(MODEL / "reference")
        return [PEERS / "mms/bin/memory", "server"], {
            "MCP_MEMORY_STORAGE_BACKEND": "sqlite_vec",
            "MCP_MEMORY_SQLITE_PATH": str(project / STORE),
            "MCP_MEMORY_USE_ONNX": "1",
            "MCP_MEMORY_ONNX_ALLOW_DOWNLOAD": "0",
            "MCP_MEMORY_ALLOW_HASH_EMBEDDINGS": "0",
            "MCP_QUALITY_SYSTEM_ENABLED": "false",
            "MCP_SEMANTIC_DEDUP_ENABLED": "false",
            "MCP_MDNS_ENABLED": "false",
        }

    def recall(self, query: str) -> tuple[float, bool]:
        seconds, text = self.call("memory_search", query=query, limit=5)
        return seconds, text.startswith("Found")
