"""Paths and small helpers that all tests and benchmarks share."""

import json
import os
import sqlite3
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("TEST_BUILD", "build")
EXTENSION = BUILD / ("reflect.dylib" if sys.platform == "darwin" else "reflect.so")
SERVER = BUILD / "reflect-mcp"
CLI = BUILD / "reflect"
FIXTURES = ROOT / "fixtures"
SHARED = ROOT.parent / "shared"


def connect(path=":memory:", **options):
    db = sqlite3.connect(path, isolation_level=None, **options)
    db.row_factory = sqlite3.Row
    db.enable_load_extension(True)
    db.load_extension(str(EXTENSION))
    db.enable_load_extension(False)
    return db


def value(db, sql, *parameters):
    return db.execute(sql, parameters).fetchone()[0]


def rows(db, sql, *parameters):
    return [dict(row) for row in db.execute(sql, parameters)]


def learn(db, lesson, task="a task", **columns):
    """Stores a lesson through SQL, and gives what became of the write."""
    columns = {"id": value(db, "SELECT reflect_uuid7()"), "task": task, "lesson": lesson, **columns}
    columns = {"critique": "", "outcome": "failure", **columns}
    db.execute(
        f"INSERT INTO lessons ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})",
        [json.dumps(each) if isinstance(each, list | dict) else each for each in columns.values()],
    )
    return rows(db, "SELECT * FROM lesson_writes WHERE write_id = ?", columns["id"])[0]


def recalled(db, *arguments):
    marks = ", ".join("?" * len(arguments))
    return [row["lesson"] for row in rows(db, f"SELECT * FROM reflect_recall({marks})", *arguments)]


def failure(message, evaluator="pytest", **details):
    """The signals of a run that failed with one error."""
    return [{"evaluator": evaluator, "passed": False, "errors": [{"message": message, **details}]}]
