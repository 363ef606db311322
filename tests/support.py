"""Paths and small helpers that all tests and benchmarks share."""

import os
import sqlite3
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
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
