"""What the safety tests share: making stores, and judging them from outside."""

import contextlib
import json
import random
import shlex
import sqlite3
import subprocess
import time

from mcp_client import Server
from support import CLI, FIXTURES, SERVER

STORE_0_1 = (FIXTURES / "stores" / "0.1.sql").read_text()
SHELL = ["sqlite3", "-init", "/dev/null", "-bail"]


def store_in(project):
    return project / ".reflect" / "reflect.db"


def plain(path):
    """A connection without the extension, closed at the end of its block."""
    return contextlib.closing(sqlite3.connect(path, isolation_level=None, timeout=60))


def query(path, sql, *parameters):
    with plain(path) as db:
        return db.execute(sql, parameters).fetchall()


def column(path, sql, *parameters):
    return [row[0] for row in query(path, sql, *parameters)]


def run_script(path, sql):
    path.parent.mkdir(exist_ok=True)
    with plain(path) as db:
        db.executescript(sql)
    return path


def shell(path, *commands, **options):
    return subprocess.check_output([*SHELL, str(path), *commands], text=True, **options)


def assert_sound(path):
    with plain(path) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        # With the rank, the index is also compared with the lessons.
        db.execute(
            "INSERT INTO reflections_fts (reflections_fts, rank) VALUES ('integrity-check', 1)"
        )


def bytes_beside(path):
    """The store, its log and its side files, in lower case as the search index keeps words."""
    files = path.parent.glob(path.name + "-*")
    return b"\n".join(file.read_bytes() for file in [path, *files]).lower()


def made_up_words(seed, count=6):
    generator = random.Random(str(seed))
    return " ".join("".join(generator.choices("bcdfghjkmnpqrtvwxz", k=9)) for _ in range(count))


def lesson_arguments(lesson, **others):
    return {"task": "a task", "critique": "", "lesson": lesson, "outcome": "failure", **others}


def seeded(project, *lessons):
    """The project's store, closed, with these lessons in it."""
    with Server(project) as server:
        for lesson in lessons:
            server.store(lesson)
    return store_in(project)


def server_under(folder, *prefix):
    """A program that runs the server under another command."""
    script = folder / "wrapped-server"
    script.write_text(f"#!/bin/sh\nexec {shlex.join(map(str, [*prefix, SERVER]))}\n")
    script.chmod(0o755)
    return script


def reflect(project, *arguments, **options):
    """What a command prints."""
    done = subprocess.run([CLI, *arguments], cwd=project, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def hook(project, **event):
    payload = json.dumps({"session_id": "s", "cwd": str(project), **event})
    return reflect(project, "hook", "--agent", "claude-code", input=payload)


def hook_after_failure(project, command, output, **others):
    event = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", **others}
    return hook(project, tool_input={"command": command}, error=f"Exit code 1\n{output}", **event)


def wait_for_rows(store, table, count):
    """A hook that cannot finish in time leaves its run to a background process."""
    deadline = time.monotonic() + 60
    found = 0
    while found < count and time.monotonic() < deadline:
        time.sleep(0.05)
        if store.exists() and query(store, "SELECT 1 FROM sqlite_schema WHERE name = ?", table):
            [found] = column(store, f"SELECT count(*) FROM {table}")
    assert found == count
