"""The files and databases that `reflect import` takes, and those that it refuses."""

import gzip
import json
import os
import pty
import select
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from support import CLI, FIXTURES
from teammates import SAMPLE, SIGNAL, TIME, fact, lesson, line, superseded, team, vote

TEXT = SAMPLE.read_text()
SAVED = {
    "bom": TEXT.encode("utf-8-sig"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "powershell": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": ("\ufeff" + TEXT).encode("utf-16-be"),
    "blank-lines": ("\n" + TEXT.replace("\n", "\n \t\n")).encode(),
    "no-final-newline": TEXT.rstrip().encode(),
    "joined": TEXT.encode("utf-8-sig") * 2 + b"\x1a",
    "reversed": "\n".join(TEXT.splitlines()[::-1]).encode(),
    "keys-sorted": "\n".join(
        json.dumps(json.loads(text), sort_keys=True) for text in TEXT.splitlines()
    ).encode(),
}
BAD = [
    ('{"reflect":1,"id":', "not valid JSON"),
    (lesson("b").strip() * 2, "one whole JSON object"),
    ("[1]", "not from `reflect export`"),
    (fact("edit", "a", created_at=TIME, field="id", value="b"), "field must be"),
    (fact("edit", "a", created_at=TIME, field="tags", value="b"), "value must be an array"),
    (fact("cue", "a", created_at=TIME, cue="sometimes"), "cue must be"),
    ('{"lesson": " "}', "lesson must be a string that is not empty"),
    (lesson("b").encode("utf-16-le"), "save the file as UTF-8"),
    (line("opinion", "b"), "kind must be"),
    (lesson(""), "id must be"),
    (lesson("b", None), "lesson is missing"),
    (lesson("b", 7), "lesson must be a string"),
    (lesson("b", "x" * 5_000_000), "lesson is longer than"),
    (lesson("b", outcome="fine"), "outcome must be"),
    (lesson("b", tags=[1]), "tags must be"),
    (lesson("b", tag="x"), 'no field "tag"'),
    (lesson("b", created_at="now"), "created_at must be"),
    (lesson("b", created_at="2026-13-01"), "created_at must be"),
    (vote("a", "v", helpful="yes"), "helpful must be"),
    (vote("a", "v", weight=0), "weight must be"),
    (vote("a", "v", source="rumour"), "source must be"),
    (superseded("a", "a"), "cannot supersede itself"),
    (line("signal", "a", **SIGNAL | {"errors": [{}]}), "with a message"),
    ("<<<<<<< HEAD", "git conflict marker"),
    ("## Lessons learned", "Markdown"),
    (b'{"lesson":"caf\xe9"}', "not valid UTF-8"),
    (gzip.compress(b"", mtime=0), "gzip"),
]
SCHEMA_0_1 = """
PRAGMA journal_mode = WAL;
CREATE TABLE reflections (id TEXT PRIMARY KEY, task_description, draft, critique, lesson, outcome,
    pattern_id, tags, confidence, validation_count, contradiction_count, created_at, last_recalled);
CREATE TABLE eval_signals (id INTEGER PRIMARY KEY, reflection_id, evaluator, passed, summary,
    errors_json);
CREATE TABLE error_patterns (id, category, description, occurrences, first_seen, last_seen);
INSERT INTO reflections VALUES ('a', 'load it', 'import yaml', '', 'Install PyYAML', 'partial',
    'python-import-error', '["Python"]', 1, 3, 1, '2026-03-14T10:26:53.123456789+01:00', NULL);
INSERT INTO eval_signals VALUES (1, 'a', 'pytest', 0, '1 error',
    '[{"file":null,"line":null,"column":null,"code":null,"message":"No","severity":"error"}]');
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def make_0_1(path, more=""):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(SCHEMA_0_1 + more)
    return path


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, form):
    (one,) = team(tmp_path, 1)
    (tmp_path / "saved").write_bytes(SAVED[form])
    one.take(tmp_path / "saved")
    assert one.export() == TEXT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("padding", ["", " "])
def test_characters_and_line_ends_survive_between_reads(tmp_path, encoding, padding):
    (one,) = team(tmp_path, 1)
    text = padding + lesson("a", "?").replace("?", "🙂" * 20_000) + "\r\n" * 20_000
    text = "\ufeff" + text
    one.say("import", "-", stdin=text.encode(encoding))
    assert one.column("SELECT lesson FROM lessons") == ["🙂" * 20_000]
    assert "line 20002:" in one.refusal("import", "-", stdin=(text + "x").encode(encoding))


@pytest.mark.parametrize(("bad", "cause"), BAD, ids=[cause for _, cause in BAD])
def test_a_bad_line_is_named_and_no_store_is_made(tmp_path, bad, cause):
    (one,) = team(tmp_path, 1)
    text = (lesson("a") + "\n").encode() + (bad if isinstance(bad, bytes) else bad.encode())
    message = one.refusal("import", "-", stdin=text)
    assert "stdin: line 3: " in message
    assert cause in message
    assert list(one.folder.iterdir()) == []


def test_an_endless_line_is_refused(tmp_path):
    (one,) = team(tmp_path, 1)
    assert "line 1: longer than 32 MB" in one.refusal("import", "-", stdin=b" " * (33 << 20))


def test_a_failure_late_in_the_merge_leaves_the_store_as_it_was(tmp_path):
    (one,) = team(tmp_path, 1)
    one.sql("CREATE TRIGGER no AFTER INSERT ON ballots BEGIN SELECT RAISE(ABORT, 'no votes'); END")
    before = one.dump()
    assert "no votes" in one.refusal("import", SAMPLE)
    assert one.dump() == before


def test_tags_cannot_grow_past_what_a_line_may_hold(tmp_path):
    (one,) = team(tmp_path, 1)
    one.take(lesson("a", tags=[str(number) for number in range(2000)]))
    message = one.refusal("import", "-", stdin=lesson("a", tags=["more"]).encode())
    assert "more than 2000 tags" in message


def test_nothing_to_share_makes_no_store(tmp_path):
    (one,) = team(tmp_path, 1)
    assert one.export() == one.export("--format", "markdown") == ""
    assert one.take("") == {}
    assert list(one.folder.iterdir()) == []


def test_a_path_that_is_no_source_is_explained(tmp_path):
    (one,) = team(tmp_path, 1)
    one.take(SAMPLE)
    (tmp_path / "link").symlink_to(one.store)
    assert "absent: No such file" in one.refusal("import", "absent")
    assert "a folder" in one.refusal("import", ".")
    assert "own store" in one.refusal("import", tmp_path / "link")
    assert "give its path" in one.refusal("import", "-", stdin=one.store.read_bytes())


def test_a_database_imports_like_its_export_and_is_left_alone(tmp_path):
    one, two = team(tmp_path, 2)
    one.take(SAMPLE)
    folder = one.store.parent.rename(tmp_path / "what? 100% #1 é")
    before = contents(folder)
    two.take(folder / "reflect.db")
    assert two.export() == TEXT
    assert contents(folder) == before


@pytest.mark.parametrize("is_copy", [False, True])
def test_lessons_still_in_the_log_are_read(tmp_path, is_copy):
    one, two = team(tmp_path, 2)
    with closing(one.connect()):
        one.take(SAMPLE)
        folder = one.store.parent
        if is_copy:
            folder = shutil.copytree(folder, tmp_path / "copy")
            (folder / "reflect.db-shm").unlink()
        before = contents(folder)
        assert before["reflect.db-wal"]
        two.take(folder / "reflect.db")
        assert contents(folder) == before
    assert two.export() == TEXT


def test_a_store_of_format_1_imports_as_it_would_migrate(tmp_path):
    one, two = team(tmp_path, 2)
    source = tmp_path / "1.db"
    with closing(sqlite3.connect(source)) as db:
        db.executescript((FIXTURES / "stores/1.sql").read_text())
    assert one.take(source)["lessons"] > 0
    two.store.parent.mkdir()
    shutil.copy(source, two.store)
    assert two.export("--all") == one.export()


def test_a_database_of_0_1_imports_as_it_would_migrate(tmp_path):
    one, two = team(tmp_path, 2)
    source = make_0_1(tmp_path / "old/reflect.db")
    before = contents(source.parent)
    assert one.take(source) == {"lessons": 1, "signals": 1, "votes": 2}
    assert contents(source.parent) == before
    assert one.sql("SELECT created_at, validation_count, contradiction_count FROM lessons") == [
        {"created_at": "2026-03-14T09:26:53.123Z", "validation_count": 3, "contradiction_count": 1}
    ]
    make_0_1(two.store)
    assert two.export() == one.export()
    assert two.take(one.export()) == two.take(source) == {}
    weeks = "SELECT * FROM occurrences_by_week"
    assert one.sql(weeks) == two.sql(weeks) != []
    two.take(make_0_1(tmp_path / "later.db", "UPDATE reflections SET validation_count = 5"))
    assert two.column("SELECT confidence FROM lessons") == [0.75]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("DROP TABLE reflections", "not a reflect store"),
        ("CREATE TABLE reflect_schema AS SELECT 99 AS version", "newer schema"),
        ("UPDATE reflections SET outcome = 'fine'", "lesson a: outcome must be"),
        (
            "CREATE TABLE reflect_schema AS SELECT 1 AS version; DROP TABLE reflections;"
            "CREATE VIEW reflections AS SELECT 1 AS wording_key",
            'view "reflections" prohibited',
        ),
    ],
)
def test_a_database_that_cannot_be_used_is_explained(tmp_path, change, cause):
    (one,) = team(tmp_path, 1)
    assert cause in one.refusal("import", make_0_1(tmp_path / "other.db", change))
    assert list(one.folder.iterdir()) == []


def test_a_database_that_was_cut_short_is_refused(tmp_path):
    (one,) = team(tmp_path, 1)
    source = make_0_1(tmp_path / "cut.db")
    os.truncate(source, 5000)
    assert "malformed" in one.refusal("import", source)


def test_slow_work_shows_progress_on_a_terminal_and_clears_it(tmp_path, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    shown = b""
    with subprocess.Popen(
        [CLI, "import", "-"], cwd=tmp_path, stdin=subprocess.PIPE, stderr=terminal, bufsize=0
    ) as process:
        while b"Reading" not in shown:
            process.stdin.write(b" " * 20_000 + b"\n")
            shown += read_waiting(screen)
    assert process.returncode == 0
    assert (shown + read_waiting(screen)).endswith(b"\r\x1b[K")
    os.close(screen)
    os.close(terminal)


def read_waiting(descriptor):
    return os.read(descriptor, 65536) if select.select([descriptor], [], [], 0.05)[0] else b""
