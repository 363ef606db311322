"""Large stores, built once under build/bench/stores and copied for each measurement."""

import hashlib
import json
import os
import random
import shutil
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from support import connect, value

from .corpus import SEED, Lesson, lessons, originals
from .programs import BENCH, MODEL, STORE, MmsServer, RustServer, empty_project

CACHE = BENCH / "stores"
BATCH = 1000
LESSON_DAYS = 365
OCCURRENCE_DAYS = 90
REMEDIES = 5000
RUNS_OF_A_CONVERSATION = 20


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


@cache
def corpus_key() -> str:
    return digest(list(islice(lessons(), 2 * len(originals()))))


@cache
def schema_key() -> str:
    with closing(connect()) as db:
        db.execute("SELECT reflect_init()")
        return digest(corpus_key(), [row[0] for row in db.execute("SELECT sql FROM sqlite_schema")])


def cached(name: str, key: str, build: Callable[[Path], None]) -> Path:
    """`build` is given a project, in which it makes the file STORE."""
    path = CACHE / f"{name}.{key}"
    if not path.exists():
        print(f"Building {path}", file=sys.stderr)
        CACHE.mkdir(parents=True, exist_ok=True)
        with empty_project() as project:
            build(project)
            for stale in CACHE.glob(f"{name}.*"):
                stale.unlink()
            (project / STORE).rename(path)
    return path


@contextmanager
def project_with(store: Path, config: str = "") -> Iterator[Path]:
    with empty_project() as project:
        shutil.copyfile(store, project / STORE)
        with (project / STORE).open("rb") as copy:
            os.fsync(copy.fileno())  # or the first write measured would pay for the copy
        if config:
            (project / "reflect.toml").write_text(config)
        yield project


@contextmanager
def loading(project: Path) -> Iterator[sqlite3.Connection]:
    with closing(connect(project / STORE)) as db:
        db.executescript(
            "PRAGMA synchronous = OFF; PRAGMA cache_size = -500000; PRAGMA temp_store = MEMORY"
        )
        yield db
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def transactions(size: int) -> Iterator[range]:
    """The last lessons come one at a time, so the search index has the segments that use leaves."""
    in_bulk = max(size - BATCH, 0)
    yield from (range(at, min(at + BATCH, in_bulk)) for at in range(0, in_bulk, BATCH))
    yield from (range(at, at + 1) for at in range(in_bulk, size))


def moments(number: int, days: int) -> Iterator[str]:
    """Evenly spread, up to now."""
    now = datetime.now(UTC)
    for left in reversed(range(number)):
        moment = now - timedelta(days=days * left / number)
        yield moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def load_lessons(project: Path, size: int, vector_of: Callable[[Lesson], bytes | None]) -> None:
    """Through the write path, less the search for duplicates and the model."""
    with loading(project) as db:
        db.execute("SELECT reflect_init()")
        db.execute("CREATE TEMP TABLE batch(task, critique, lesson, tags, signals, time, vector)")
        replaced = {"vector": "b.vector", "is_news": "1"}
        names = [row["name"] for row in db.execute("PRAGMA table_info(prepared_lessons)")]
        insert = f"""
            INSERT INTO prepared_lessons
            SELECT {", ".join(replaced.get(name, f"p.{name}") for name in names)}
            FROM batch b, reflect_prepare_lesson(NULL, b.task, b.critique, b.lesson, 'failure',
                b.tags, NULL, b.signals, NULL, NULL, NULL, b.time, 1) p"""
        rows = (
            (*new[:3], json.dumps(new.tags), json.dumps(new.signals), time, vector_of(new))
            for new, time in zip(lessons(), moments(size, LESSON_DAYS), strict=False)
        )
        for batch in transactions(size):
            db.execute("BEGIN")
            db.executemany("INSERT INTO batch VALUES (?,?,?,?,?,?,?)", islice(rows, len(batch)))
            db.execute(insert)
            db.execute("DELETE FROM batch")
            db.execute("COMMIT")
        if value(db, "SELECT count(*) FROM lessons") != size:
            raise RuntimeError(f"the store did not take all {size} lessons")


def keyword_store(size: int) -> Path:
    return cached(
        f"keyword-{size}", schema_key(), lambda at: load_lessons(at, size, lambda _: None)
    )


def runs_of(number: int) -> Iterator[tuple[str, str, int]]:
    """One conversation: a mistake and its remedy, four errors that stay, and passing commands."""
    word = "".join(chr(ord("k") + int(digit)) for digit in str(number))  # numbers would be masked
    yield f"build-{word} --{word}-mode app", f"error: unknown option '--{word}-mode'", 2
    yield f"build-{word} app", "", 0
    for name in ("north", "south", "east", "west"):
        yield f"./check-{word}", f"error: no table {name}_{word} in the schema", 1
    for part in range(RUNS_OF_A_CONVERSATION - 6):
        yield f"cp part{part}.txt out", "", 0


def busy_store() -> Path:
    """10,000 lessons, and 100,000 runs that taught 5,000 remedies. Incidents need it fresh."""

    def build(project: Path) -> None:
        shutil.copyfile(keyword_store(10_000), project / STORE)
        times = moments(REMEDIES * RUNS_OF_A_CONVERSATION, OCCURRENCE_DAYS)
        with loading(project) as db:
            db.execute("BEGIN")
            db.executemany(
                "INSERT INTO runs (command, output, exit_code, conversation, created_at)"
                " VALUES (?, ?, ?, ?, ?)",
                ((*run, f"c{n}", next(times)) for n in range(REMEDIES) for run in runs_of(n)),
            )
            db.execute("COMMIT")
            if (learned := value(db, "SELECT count(*) FROM remedies")) != REMEDIES:
                raise RuntimeError(f"the store learned {learned} remedies, not {REMEDIES}")

    return cached("busy", digest(schema_key(), datetime.now(UTC).date()), build)


def embed_originals(project: Path) -> None:
    os.environ["REFLECT_MODEL"] = str(MODEL)
    with closing(connect()) as db, (project / STORE).open("wb") as vectors:
        for lesson in islice(lessons(), len(originals())):
            vectors.write(value(db, "SELECT reflect_embed(?)", lesson.text()))


@cache
def original_vectors() -> NDArray[np.float32]:
    path = cached("vectors", corpus_key(), embed_originals)
    return np.fromfile(path, dtype=np.float32).reshape(len(originals()), -1)


def mixed_vector(lesson: Lesson) -> bytes:
    """The sum of its sources' vectors, the task's counted twice, as the bytes that are stored."""
    vector = original_vectors()[[lesson.sources[0], *lesson.sources]].sum(axis=0)
    return bytes(np.rint(vector * 127 / np.abs(vector).max()).astype(np.int8))


def semantic_store(size: int) -> Path:
    return cached(f"semantic-{size}", schema_key(), lambda at: load_lessons(at, size, mixed_vector))


def occurrence_store(size: int) -> Path:
    """1,000 lessons, and occurrences of their patterns by Zipf's law. Trends need it fresh."""

    def build(project: Path) -> None:
        shutil.copyfile(keyword_store(1000), project / STORE)
        with loading(project) as db:
            patterns = db.execute("SELECT id, category, description FROM patterns").fetchall()
            weights = [1 / rank for rank in range(1, len(patterns) + 1)]
            chosen = random.Random(SEED).choices(patterns, weights, k=size)
            dated = enumerate(zip(chosen, moments(size, OCCURRENCE_DAYS), strict=True))
            db.execute("BEGIN")
            db.executemany(
                "INSERT INTO new_occurrences (pattern_id, category, description, event, created_at)"
                " VALUES (?, ?, ?, ?, ?)",
                ((*pattern, event, time) for event, (pattern, time) in dated),
            )
            db.execute("COMMIT")

    return cached(f"occurrences-{size}", digest(schema_key(), datetime.now(UTC).date()), build)


def rust_store(size: int) -> Path:
    """The rows of our store, in the schema that the Rust server makes, by the same transactions."""

    def copy(db: sqlite3.Connection, table: str, condition: str = "true") -> None:
        names = ", ".join(row["name"] for row in db.execute(f"PRAGMA main.table_info({table})"))
        db.execute(f"INSERT INTO {table} SELECT {names} FROM ours.{table} WHERE {condition}")

    def build(project: Path) -> None:
        with RustServer(project) as server:
            server.request("ping")
        with loading(project) as db:
            db.execute("ATTACH ? AS ours", [str(keyword_store(size))])
            for batch in transactions(size):
                copy(db, "reflections", f"seq > {batch.start} AND seq <= {batch.stop}")
            copy(db, "eval_signals")
            copy(db, "error_patterns")

    return cached(f"rust-{size}", corpus_key(), build)


def mms_store(size: int) -> Path:
    def build(project: Path) -> None:
        with MmsServer(project) as server:
            for lesson in islice(lessons(), size):
                server.call("memory_store", content=lesson.text(), metadata={"tags": lesson.tags})
        with loading(project) as db:
            if value(db, "SELECT count(*) FROM memories") < size:
                raise RuntimeError(f"mms did not take all {size} lessons")

    return cached(f"mms-{size}", corpus_key(), build)
