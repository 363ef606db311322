"""The verdict rule, completeness, and the SQL around them."""

import json
import sqlite3

import pytest
from parse_support import errors, fixture, in_pieces, report
from support import rows, value

TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 2, in f\nKeyError: 1\n'


def test_unknown_text_has_a_verdict_only_with_an_exit_code(db):
    assert [report(db, "auto", "hello", code)["passed"] for code in (None, 0, 3)] == [
        None,
        True,
        False,
    ]
    assert not report(db, "pytest", "hello")["recognised"]


def test_an_unexplained_failure_carries_the_end_of_the_output(db):
    log = "".join(f"step {i}\n" for i in range(5000)) + "\x1b[31mgave up\x1b[0m\n\n"
    assert errors(db, "auto", log, "message", "stage", exit_code=2) == [
        ("step 4996\nstep 4997\nstep 4998\nstep 4999\ngave up", 0)
    ]
    assert errors(db, "auto", "", "message", exit_code=9) == [("exit code 9 and no output",)]


def test_a_fault_fails_and_is_named_beside_what_was_found():
    found = in_pieces("tsc", fixture("tsc/plain").encode(), 100, "timed out after 60 s")
    assert (found["passed"], found["complete"]) == (False, False)
    assert found["errors"][0]["code"].startswith("TS")
    assert found["errors"][-1]["message"] == "timed out after 60 s"
    assert "timed out" in found["summary"]


def test_a_traceback_counts_unless_the_run_went_on_to_pass(db):
    assert report(db, "python", TRACEBACK)["passed"] is False
    assert report(db, "python", TRACEBACK, 0)["passed"] is True
    assert report(db, "auto", TRACEBACK + "3 passed in 0.1s\n")["passed"] is True
    assert errors(db, "auto", "3 passed in 0.1s\n" + TRACEBACK, "message") == [("KeyError: 1",)]


def test_what_a_passing_test_prints_is_not_a_failure(db):
    printed = "a.c:1:2: error: only printed\nmake: *** [all] Error 1\n"
    log = f"running 1 test\n{printed}test a ... ok\ntest result: ok. 1 passed; 0 failed\n"
    assert report(db, "auto", log, 0)["passed"] is True
    assert errors(db, "auto", log + printed, "file", exit_code=0) == [("a.c",)]


def test_a_later_pass_does_not_excuse_an_earlier_step(db):
    log = "make: *** [Makefile:2: docs] Error 1\n" + fixture("pytest/passing")
    assert report(db, "auto", log, 0)["passed"] is False


@pytest.mark.parametrize(
    "log",
    [
        "=== test session starts ===\n=== 2 passed, 1 pytest-warnings in 0.01 seconds ===",
        "Test session starts (platform: linux)\nResults (0.1s):\n       2 passed",
        "   Compiling shop v0.1.0\n    Finished debug [unoptimized + debuginfo] in 0.3 secs",
        "Compiled with warnings.\n\nsrc/a.js\n  Line 5:7:  x is unused  no-unused-vars",
    ],
)
def test_rarer_endings_pass(db, log):
    assert report(db, "auto", log)["passed"] is True


def test_a_bare_summary_does_not_excuse_a_failed_hook(db):
    log = "spelling.....Failed\n- hook id: spelling\n- exit code: 65\n\n3 passed in 0.1s\n"
    assert report(db, "auto", log, 0)["passed"] is False


def test_a_build_that_ends_with_its_count_of_warnings_passes_but_is_not_complete(db):
    log = "    Checking shop v0.1.0\nwarning: unused\n --> src/a.rs:1:1\n\n"
    log += "warning: `shop` (lib) generated 1 warning\n"
    found = report(db, "auto", log)
    assert (found["passed"], found["complete"]) == (True, False)
    assert report(db, "auto", log + "    Checking till v0.1.0\n")["passed"] is None
    assert report(db, "auto", log + "error: the linker is gone\n")["passed"] is False


@pytest.mark.parametrize("name", ["maven/compile", "maven/surefire", "node/uncaught"])
def test_the_last_three_lines_of_a_failure_fail(db, name):
    last_lines = "".join(fixture(name).splitlines(keepends=True)[-3:])
    assert report(db, "auto", last_lines, 0)["passed"] is False


@pytest.mark.parametrize(
    "line",
    [
        "sh: 1: eslint: not found",
        "/bin/bash: line 1: cargo: command not found",
        "zsh: command not found: go",
        "'tsc' is not recognized as an internal or external command,",
        "C:\\Python\\python.exe: No module named pytest",
    ],
)
def test_a_missing_program_fails_unless_the_run_exits_cleanly(db, line):
    assert errors(db, "auto", line, "message") == [(line,)]
    assert report(db, "auto", line, 0)["passed"] is True


@pytest.mark.parametrize("name", ["pytest/default", "pytest/quiet", "pytest/tb-line"])
def test_a_cut_traceback_is_never_given_to_the_wrong_test(db, name):
    lines = fixture(name).splitlines(keepends=True)
    whole = dict(errors(db, "auto", fixture(name), "test", "fingerprint"))
    for start in range(len(lines)):
        found = errors(db, "auto", "".join(lines[start:]), "test", "fingerprint", "line")
        assert all(whole[test] == key for test, key, line in found if line)


def test_one_task_of_a_workspace_does_not_excuse_another(db):
    log = """
        web:test:  RUN  v3.2.4 /app
        api:check: src/a.ts(1,2): error TS2304: Cannot find name 'x'.
        web:test:  Test Files  1 passed (1)
        web:test:       Tests  1 passed (1)
    """
    assert errors(db, "auto", log, "file", "code") == [("src/a.ts", "TS2304")]


@pytest.mark.parametrize(
    "closing_line",
    [
        "test result: FAILED. 0 passed; 1 failed; 0 ignored",
        "error: could not compile `a` (lib) due to 2 previous errors",
        "=== 1 failed, 2 passed in 0.10s ===",
        "1 error in 0.10s",
        "✖ 2 problems (1 error, 1 warning)",
        "Found 2 errors in 1 file (checked 3 source files)",
        "Found 1 error.",
        "FAIL\texample.com/a\t0.004s",
        "Tests:       1 failed, 1 total",
        " Test Files  1 failed (1)",
        "FAILED (errors=1)",
        "# fail 1",
        "[INFO] BUILD FAILURE",
        "collect2: error: ld returned 1 exit status",
        "make: *** [Makefile:2: all] Error 1",
        "  2 failing",
        "npm error Lifecycle script `test` failed with error:",
    ],
)
def test_a_closing_line_alone_fails_a_piped_run(db, closing_line):
    found = report(db, "auto", closing_line.encode(), 0)
    assert (found["passed"], len(found["errors"])) == (False, 1)


@pytest.mark.parametrize("name", ["cargo_test/no-tests", "pytest/no-tests"])
def test_when_no_test_ran_the_exit_code_decides(db, name):
    found = [report(db, "auto", fixture(name), code) for code in (0, 5, None)]
    assert [each["passed"] for each in found] == [True, False, None]
    assert all("no tests ran" in each["summary"] and not each["complete"] for each in found)


WHOLE = ["cargo_test/failures", "pytest/default", "jest/default", "vitest/default"]
WHOLE += ["eslint/stylish", "mypy/default", "ruff/full", "maven/surefire", "junit/surefire"]


@pytest.mark.parametrize("name", WHOLE)
def test_a_log_cut_anywhere_never_passes(db, name):
    lines = fixture(name).splitlines(keepends=True)
    assert report(db, "auto", "".join(lines).encode())["complete"]
    built = next((i for i, line in enumerate(lines) if line.startswith("running ")), 0)
    for size in range(built + 1, len(lines)):
        assert report(db, "auto", "".join(lines[:size]).encode())["passed"] is not True, size


@pytest.mark.parametrize("name", WHOLE[:7])
def test_half_a_log_is_not_complete(db, name):
    lines = fixture(name).splitlines(keepends=True)
    middle = len(lines) * 3 // 5
    for part in (lines[:middle], lines[middle:]):
        assert not report(db, "auto", "".join(part).encode(), 1)["complete"]


def test_a_mark_of_truncation_or_an_early_stop_is_not_complete(db):
    assert report(db, "tsc", fixture("tsc/plain"))["complete"]
    cut = "... [812 characters truncated] ...\n" + fixture("tsc/plain")
    assert not report(db, "tsc", cut)["complete"]
    assert not report(db, "pytest", fixture("pytest/exit-first"))["complete"]


@pytest.mark.parametrize(
    "names",
    [
        ["pytest/default", "pytest/quiet", "pytest/verbose", "pytest/tb-long", "pytest/xdist"],
        ["cargo_test/failures", "cargo_test/backtrace", "cargo_test/quiet", "cargo_test/nextest"],
        ["cargo_test/build", "cargo_test/build-colour", "cargo_test/build-short"],
        ["go_test/failures", "go_test/verbose", "go_test/full-paths"],
        ["tsc/plain", "tsc/pretty"],
        ["ruff/full", "ruff/concise"],
        ["mypy/default", "mypy/pretty", "mypy/columns"],
    ],
    ids=lambda names: names[0],
)
def test_flags_do_not_change_fingerprints(db, names):
    found = [sorted(errors(db, "auto", fixture(n), "fingerprint", "message")) for n in names]
    assert found[0]
    assert all(each == found[0] for each in found)


def test_stages_follow_the_order_in_which_a_run_breaks(db):
    logs = [
        "error: could not find `Cargo.toml` in `/a` or any parent directory",
        "error: expected one of `;`, found `x`\n --> src/a.rs:1:1",
        "error[E0425]: cannot find value `x` in this scope\n --> src/a.rs:1:1",
        "error[E0308]: mismatched types\n --> src/a.rs:1:1",
        "error[E0382]: use of moved value: `x`\n --> src/a.rs:1:1",
        "test a ... FAILED",
    ]
    assert [errors(db, "cargo_test", log, "stage") for log in logs] == [[(i,)] for i in range(6)]


def test_a_named_parser_has_the_last_word_unless_it_finds_no_error(db):
    both = fixture("tsc/plain") + fixture("mypy/default")
    assert set(errors(db, "mypy", both, "evaluator")) == {("mypy",)}
    assert set(errors(db, "auto", both, "evaluator")) == {("mypy",), ("tsc",)}
    assert set(errors(db, "jest", fixture("tsc/plain"), "evaluator")) == {("tsc",)}


def test_a_configured_evaluator_uses_its_parser_and_its_rules(db):
    config = """
        [eval.docs]
        command = "check-docs"
        parser = "generic"
        [[patterns]]
        evaluator = "docs"
        regex = "dead link"
        id = "docs-dead-link"
        category = "lint"
    """
    log = "guide.md:3: href = dead link"
    assert report(db, "docs", log)["passed"] is None
    value(db, "SELECT reflect_configure(?)", config)
    assert errors(db, "docs", log, "line", "pattern_id") == [(3, "docs-dead-link")]


def test_null_gives_null_and_a_bad_exit_code_is_refused(db):
    assert value(db, "SELECT reflect_signal('auto', NULL)") is None
    assert rows(db, "SELECT * FROM parse_output(NULL, 'x', 1)") == []
    assert report(db, "auto", b"", "1")["passed"] is False
    assert report(db, "auto", "x", 2**32)["passed"] is False
    with pytest.raises(sqlite3.Error, match="exit_code must be a whole number"):
        report(db, "auto", "x", "failed")


def test_the_signal_has_only_the_fields_of_the_contract(db):
    signal = json.loads(value(db, "SELECT reflect_signal('python', ?)", TRACEBACK))
    assert list(signal) == ["evaluator", "passed", "summary", "errors"]
    error = signal["errors"][0]
    assert error.pop("pattern_id")
    assert error == {"file": "a.py", "line": 2, "message": "KeyError: 1", "severity": "error"} | (
        dict.fromkeys(["column", "code", "test"])
    )


def test_a_table_of_logs_joins_with_its_diagnostics(db):
    db.execute("CREATE TABLE logs(tool, text, output, exit_code)")
    db.executemany(
        "INSERT INTO logs(tool, text) VALUES (?, ?)",
        [("python", TRACEBACK), ("auto", "fine"), ("gcc", "a.c:1:2: error: no")],
    )
    query = "SELECT tool, file, exit_code FROM logs, parse_output(tool, text) WHERE output IS NULL"
    assert [tuple(row.values()) for row in rows(db, query)] == [
        ("python", "a.py", None),
        ("gcc", "a.c", None),
    ]
