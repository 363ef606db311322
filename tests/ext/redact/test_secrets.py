"""No secret reaches the file's bytes, by any path or in any field."""

import contextlib
import json
import re

import pytest
from mcp_client import Server
from stores import (
    STORE_0_1,
    bytes_beside,
    hook,
    hook_after_failure,
    lesson_arguments,
    made_up_words,
    plain,
    reflect,
    run_script,
    store_in,
)
from support import connect

# {} stands for the secret part. The prefixes are split so that scanners pass over this file.
SHAPES = {
    "provider token": "gh" + "p_{}",
    "JWT": "ey" + "JhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0.{}",
    "private key": "-----BEGIN RSA PRIVATE" + " KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    "URL": "postgres://admin:{}@db.example.com/app",
    "header": "Authorization: Bearer {}",
    "assignment": "DB_PASSWORD={}",
    "coloured": "DB_PASS\x1b[1mWORD=\x1b[0m{}",
}
HARMLESS = (
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 of 123e4567-e89b-12d3-a456-426614174000:"
    " the password must be hashed"
)


class Secrets:
    """Hands out a different secret for each field, so that a leak names its field."""

    def __init__(self, shape):
        self.shape = shape
        self.cores = {}

    def __call__(self, field):
        core = self.cores[field] = "7Q".join(made_up_words(field, 4).split())[:36]
        return f"saw {self.shape.format(core)} there"

    def assert_absent(self, store):
        content = bytes_beside(store)
        assert b"redacted" in content
        leaks = [
            field for field, core in self.cores.items() if core[9:25].lower().encode() in content
        ]
        assert leaks == []


@pytest.fixture(params=SHAPES)
def secret(request):
    return Secrets(SHAPES[request.param])


def signals_with(secret):
    fields = ("message", "file", "code", "test", "pattern_id", "evaluator", "fingerprint", "extra")
    error = {field: secret(f"error {field}") for field in fields}
    signal = {"evaluator": secret("evaluator"), "summary": secret("summary"), "passed": False}
    return [{**signal, "errors": [error]}]


def lesson_with(secret, name):
    texts = {field: secret(f"{name} {field}") for field in ("task", "critique", "lesson")}
    return {**texts, "outcome": "failure", "tags": [secret(f"{name} tag")]}


def failing_log(secret):
    return (
        f"____ test_login ____\nE   ConnectionError: {secret('message')}\n"
        f"FAILED test_a.py::test_login[{secret('test id')}] - ConnectionError\n1 failed in 0.1s\n"
    )


def test_through_the_tools(tmp_path, secret):
    (tmp_path / "log").write_text(failing_log(secret))
    command = json.dumps(f"cat log; exit 1 # {secret('command')}".replace("\n", "\n# "))
    (tmp_path / "reflect.toml").write_text(f"[eval.mine]\ncommand = {command}\n")
    with Server(tmp_path) as server:
        server.call("store_reflection", **lesson_with(secret, "stored"))
        assert server.call("store_reflection", **lesson_with(secret, "merged"))["is_duplicate"]
        others = {"draft": secret("draft"), "signals": signals_with(secret)}
        server.call("reflect_on_output", **lesson_with(secret, "reflected"), **others)
        server.call("evaluate_output", output=failing_log(secret), exit_code=1)
        server.call("evaluate_output", output=secret("unrecognised output"), exit_code=1)
        server.call("evaluate_output", evaluators=["mine"])
        server.recall(secret("query"), error=secret("error query"))
        server.call("forget_reflection", reflection_id=secret("unknown id"))
        secret.assert_absent(store_in(tmp_path))


def insert(db, view, **values):
    marks = ", ".join("?" * len(values))
    db.execute(f"INSERT INTO {view} ({', '.join(values)}) VALUES ({marks})", [*values.values()])


def test_through_sql(tmp_path, secret):
    store = tmp_path / "store.db"
    with contextlib.closing(connect(store)) as db:
        db.execute("SELECT reflect_init()")
        lesson = lesson_with(secret, "sql")
        lesson |= {field: secret(field) for field in ("id", "draft", "pattern_id", "project")}
        lesson |= {"tags": json.dumps(lesson["tags"]), "signals": json.dumps(signals_with(secret))}
        insert(db, "lessons", **lesson)
        run = {field: secret(f"run {field}") for field in ("directory", "conversation", "key")}
        command = f"cd '{secret('cd')}' && pytest -k '{secret('selection')}' '{secret('argument')}'"
        insert(db, "runs", command=command, output=failing_log(secret), exit_code=1, **run)
        insert(db, "runs", command=secret("program"), output=secret("output"), exit_code=1)
        secret.assert_absent(store)


@pytest.mark.parametrize("is_migrated", [False, True], ids=["migrated", "adopted"])
def test_in_rows_written_by_0_1(tmp_path, secret, is_migrated):
    store = run_script(store_in(tmp_path), STORE_0_1)
    if is_migrated:
        with Server(tmp_path) as server:
            server.call("get_reflection_stats")
    with plain(store) as db:
        for number in range(30):
            lesson = lesson_with(secret, number)
            lesson |= {"task_description": lesson.pop("task"), "tags": json.dumps(lesson["tags"])}
            draft, time = secret(f"draft {number}"), "2026-03-01T00:00:00+00:00"
            insert(db, "reflections", id=str(number), draft=draft, created_at=time, **lesson)
        [signal] = signals_with(secret)
        signal["errors_json"] = json.dumps(signal.pop("errors"))
        insert(db, "eval_signals", reflection_id="0", **signal)
    with Server(tmp_path) as server:
        assert server.call("get_reflection_stats")["total_reflections"] == 34
        secret.assert_absent(store)


def test_through_the_hook(tmp_path, secret):
    ids = {field: secret(field) for field in ("session_id", "tool_use_id", "transcript_path")}
    command = f"pytest -k '{secret('selection')}' # {secret('comment')}"
    hook_after_failure(tmp_path, command, failing_log(secret), **ids)
    hook(tmp_path, hook_event_name="UserPromptSubmit", prompt=secret("prompt"), **ids)
    secret.assert_absent(store_in(tmp_path))


def test_through_the_command_line(tmp_path, secret):
    options = [f"--{field}={secret(field)}" for field in ("lesson", "task", "critique", "tags")]
    reflect(tmp_path, "add", *options)
    reflect(tmp_path, "run", "--", "sh", "-c", 'echo "$0"', failing_log(secret))
    secret.assert_absent(store_in(tmp_path))


@pytest.mark.parametrize("form", ["export", "database"])
def test_through_an_import(tmp_path, secret, form):
    """The source has a marker in each field, and the secrets are put in behind reflect's back."""
    source, target = tmp_path / "source", tmp_path / "target"
    source.mkdir()
    target.mkdir()

    def marker(field):
        return f"<{field}>"

    def reveal(text, is_json=True):
        def replace(match):
            return json.dumps(secret(match[1]))[1:-1] if is_json else secret(match[1])

        return re.sub(r"<([a-z ]+)>", replace, text)

    with Server(source) as server:
        lesson = lesson_with(marker, "first")
        server.call("reflect_on_output", **lesson, draft="<draft>", signals=signals_with(marker))
        merged = {**lesson_with(marker, "merged"), "lesson": lesson["lesson"]}
        assert server.call("store_reflection", **merged)["is_duplicate"]
    if form == "export":
        reflect(target, "import", "-", input=reveal(reflect(source, "export")))
    else:
        with plain(store_in(source)) as db:
            db.create_function("reveal", 2, reveal)
            for table in ("reflections", "merged_writes", "eval_signals", "lesson_errors"):
                names = "SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT'"
                for (name,) in db.execute(names, [table]).fetchall():
                    is_json = name in ("tags", "errors_json")
                    db.execute(
                        f"UPDATE {table} SET {name} = reveal({name}, {is_json})"
                        f" WHERE {name} LIKE '%<%'"
                    )
        reflect(target, "import", store_in(source))
    assert len(secret.cores) > 10
    secret.assert_absent(store_in(target))


def test_hashes_ids_and_prose_survive(tmp_path):
    with Server(tmp_path) as server:
        server.call("reflect_on_output", **lesson_arguments(HARMLESS, draft=HARMLESS))
        [found] = server.recall(HARMLESS, full=True)
    assert found["lesson"] == found["draft"] == HARMLESS
