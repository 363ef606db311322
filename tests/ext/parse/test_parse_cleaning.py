"""Logs as they really arrive: prefixed, wrapped, misdecoded, in pieces and very large."""

import random
import re

import pytest
from parse_support import errors, fixture, in_pieces, report
from support import FIXTURES

LOGS = ["cargo_test/compile-error", "cargo_test/failures", "pytest/default", "eslint/stylish"]
LOGS += ["jest/default", "vitest/default", "go_test/verbose", "python/chained", "tsc/pretty"]

RECORD = """At line:1 char:1
+ tool 2>&1 > log.txt
+ ~~~~~~~~~~~~~~~~~~~
    + CategoryInfo          : NotSpecified: (...:String) [], RemoteException
    + FullyQualifiedErrorId : NativeCommandError

"""


def prefixed(prefix):
    return lambda log: "".join(prefix + line for line in log.splitlines(keepends=True))


def through_powershell(log):
    first, rest = log.lstrip("\n").split("\n", 1)
    return f"tool.exe : {first}\n{RECORD}{rest}"


MANGLINGS = {
    "gh run view": prefixed("test (3.12)\tRun tests\t2026-01-02T03:04:05.1234567Z "),
    "GitLab": prefixed("2026-01-02T03:04:05.123456Z 01O "),
    "clock": prefixed("[03:04:05] "),
    "Turborepo": prefixed("@shop/web:test:unit: "),
    "pnpm": prefixed("packages/web test: "),
    "Lerna": prefixed("@shop/web: "),
    "concurrently": prefixed("[1] "),
    "Compose": prefixed("tests-1  | "),
    "act": prefixed("[CI/test]   | "),
    "Docker": prefixed("#12 3.456 "),
    "progress": prefixed("10%\r100%\r\x1b[K"),
    "PowerShell": through_powershell,
    "no-break spaces": lambda log: log.replace(" ", "\xa0"),
    "carriage returns": lambda log: log.replace("\n", "\r"),
    "doubled CRLF": lambda log: log.replace("\n", "\r\r\n"),
    "indented": prefixed("    "),
    "indented with a tab": prefixed("\t"),
    "double-spaced": lambda log: log.replace("\n", "\n\n"),
    "double-spaced and indented": lambda log: prefixed("  ")(log).replace("\n", "\r\n\r\n"),
    "bad bytes": lambda log: b"\xff\x00\xc3 binary\n" + log.encode(),
}


@pytest.mark.parametrize("mangling", MANGLINGS)
@pytest.mark.parametrize("name", LOGS)
def test_mangling_changes_nothing(db, name, mangling):
    clean = report(db, "auto", fixture(name).encode())
    mangled = MANGLINGS[mangling](fixture(name))
    assert clean["errors"]
    assert report(db, "auto", mangled.encode() if isinstance(mangled, str) else mangled) == clean


@pytest.mark.parametrize(
    "code_page", ["ascii", "cp437", "cp850", "cp1252", "cp852", "cp866", "cp932", "cp949", "cp1251"]
)
@pytest.mark.parametrize(
    "name", ["jest/default", "jest/verbose", "vitest/default", "eslint/stylish"]
)
def test_failures_are_placed_whatever_became_of_the_symbols(db, name, code_page):
    garbled = fixture(name).encode().decode(code_page, "replace").replace("\ufffd", "?")
    clean = errors(db, "auto", fixture(name), "file", "line")
    assert clean
    assert sorted(errors(db, "auto", garbled, "file", "line"), key=str) == sorted(clean, key=str)


@pytest.mark.parametrize("escape", ["", "←"])
@pytest.mark.parametrize("name", ["cargo_test/build-colour", "eslint/colour", "tsc/pretty"])
def test_colours_that_lost_their_escape_byte_are_removed(db, name, escape):
    pasted = fixture(name).replace("\x1b", escape)
    assert report(db, "auto", pasted) == report(db, "auto", fixture(name))


@pytest.mark.parametrize("name", [*LOGS, "maven/surefire"])
def test_a_numbered_listing_of_a_log_is_not_read(db, name):
    lines = enumerate(fixture(name).splitlines(keepends=True), 1)
    assert errors(db, "auto", "".join(f"{n:6}\t{line}" for n, line in lines).encode()) == []


def test_parameters_that_look_like_colours_stay(db):
    log = "FAILED test_a.py::test_span[0m] - assert [1m] == [22m]"
    assert errors(db, "auto", log, "test", "message") == [("test_span[0m]", "assert [1m] == [22m]")]


def test_lines_that_powershell_wrapped_are_joined(db):
    folder = "C:\\Users\\dev\\" + "x" * 120
    frame = f'  File "{folder}\\a.py", line 7, in main'
    words = "ValueError: " + "a long message " * 7
    log = f"Traceback (most recent call last):\n{frame[:119]}\n{frame[119:]}\n{words}\nends here\n"
    assert errors(db, "auto", through_powershell(log), "file", "line", "message") == [
        (folder + "\\a.py", 7, words + "ends here")
    ]


@pytest.mark.parametrize(
    "path", ["C:\\My Projects\\app (2)\\a.ts", "/app/[id]/(admin)/a b.ts", "日本語/é.ts"]
)
def test_any_path_is_kept_whole(db, path):
    logs = [
        f"{path}(3,4): error TS2304: no",
        f"{path}:3:4 - error TS2304: no",
        f"{path}\n  3:4  error  no  semi",
        f"TypeError: no\n    at run ({path}:3:4)",
    ]
    for log in logs:
        assert errors(db, "auto", log, "file", "line", "column") == [(path, 3, 4)]


def test_quoted_logs_in_git_output_are_not_read(db):
    log = fixture("pytest/default") + fixture("tsc/plain") + fixture("go_test/verbose")
    commit = "commit 0123456789abcdef\nAuthor: A <a@example.com>\n\n" + prefixed("    ")(log)
    for mark in " +-":
        diff = "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1,9 +1,9 @@\n" + prefixed(mark)(log)
        assert report(db, "auto", commit + "\n" + diff)["passed"] is None
    assert report(db, "auto", commit + fixture("tsc/plain"))["passed"] is False


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("size", [1, 3, 4096])
def test_pieces_may_end_anywhere(db, encoding, size):
    log = "\ufeff" + fixture("jest/colour").replace("\n", "\r\n").replace("three", "🦀")
    log = log.encode(encoding)
    whole = report(db, "jest", log)
    assert "🦀" in whole["errors"][0]["test"] + whole["errors"][1]["test"]
    assert in_pieces("jest", log, size) == whole


def test_a_long_message_is_cut_between_characters(db):
    [(message,)] = errors(db, "gcc", "a.c:1:1: error: x" + "é" * 5_000_000, "message")
    assert message == "x" + "é" * 499


def test_a_failure_after_a_line_past_the_limit_is_found(db):
    log = b"x" * 20_000_000 + b"\n" + fixture("tsc/plain").encode()
    assert report(db, "auto", log) == report(db, "auto", fixture("tsc/plain"))


def test_errors_beat_warnings_at_the_limit(db):
    log = "".join(f"a.c:{i}:1: warning: w\n" for i in range(1, 12_001)) + "z.c:1:1: error: last\n"
    found = report(db, "gcc", log)
    assert (len(found["errors"]), found["omitted"]) == (10_000, 2001)
    assert found["errors"][-1]["message"] == "last"


def test_the_first_and_the_last_errors_survive_the_limit(db):
    found = report(db, "gcc", "".join(f"a.c:{i}:1: error: e\n" for i in range(1, 12_001)))
    lines = [error["line"] for error in found["errors"]]
    assert lines == [*range(1, 9901), *range(11_901, 12_001)]
    assert (found["omitted"], found["complete"]) == (2000, False)


@pytest.mark.parametrize(
    ("name", "mark", "filler"),
    [
        ("cargo_test/failures", " ... ", "test passes::on_error ... ok\nchatter\n"),
        ("cargo_test/nocapture", "running ", "test passes ... ok\n"),
        ("cargo_test/nextest", "PASS [", "        PASS [   0.010s] a passes\n"),
        ("cargo_test/passing", " ... ", "test passes ... ok\n"),
        ("pytest/verbose", "%]", "a.py::test_passes PASSED  [ 10%]\nchatter\n"),
        ("pytest/very-quiet", "%]", "." * 72 + " [ 10%]\n"),
    ],
)
def test_a_long_run_loses_nothing(db, name, mark, filler):
    def pad(line):
        if mark not in line:
            return line
        return line + filler * 2500 if mark == "running " else filler * 2500 + line

    long = "".join(map(pad, fixture(name).splitlines(keepends=True))).encode()
    expected = report(db, "auto", fixture(name))
    assert report(db, "auto", long) == expected
    assert in_pieces("auto", long, 37) == expected


@pytest.mark.parametrize(
    "log",
    [
        "running 2 tests\ntest a ... FAILED\ntest b ... FAILED\n\nfailures:\n\n"
        "---- a stdout ----\n{0}thread 'a' panicked at src/lib.rs:9:5:\nboom\n\n{0}"
        "---- b stdout ----\n{0}note: test did not panic as expected\n\n"
        "failures:\n    a\n    b\n\ntest result: FAILED. 0 passed; 2 failed\n",
        "FF [100%]\n===== FAILURES =====\n_____ test_a _____\na.py:9: in test_a\n"
        "E   assert 1 == 2\n----- Captured log call -----\n{0}"
        "_____ test_b _____\na.py:12: in test_b\nE   assert 3 == 4\n"
        "----- Captured log call -----\n{0}2 failed in 9.00s\n",
    ],
    ids=["cargo", "pytest"],
)
def test_long_captured_output_loses_nothing(db, log):
    expected = report(db, "auto", log.format("chatter\n"))
    assert len(expected["errors"]) == 2
    assert report(db, "auto", log.format("chatter\n" * 5000)) == expected


def test_shuffled_and_damaged_logs_keep_the_promises(db):
    generator = random.Random(4)
    logs = [path.read_bytes().split(b"\n") for path in sorted(FIXTURES.glob("logs/*/*.log"))]
    for _ in range(500):
        lines = []
        for log in generator.sample(logs, 3):
            start = generator.randrange(len(log))
            lines += [line[: generator.randrange(200)] for line in log[start : start + 30]]
        exit_code = generator.choice([None, 0, 1])
        found = report(db, "auto", b"\n".join(lines), exit_code)
        has_error = any(error["severity"] == "error" for error in found["errors"])
        assert has_error == (found["passed"] is False)
        assert has_error or not exit_code
        for error in found["errors"]:
            assert 0 < len(error["message"].encode()) <= 1000
            assert not re.search("[\x00-\x08\x0b-\x1f]", error["message"])
