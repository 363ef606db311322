"""A pass needs evidence, and neither a log's length nor a limit changes what is found."""

import json
import random

import pytest
from parse_support import errors, fixture, report
from support import FIXTURES, value

JEST_PASS = "Test Suites: 1 passed, 1 total\nTests:       1 passed, 1 total\n"
SEGFAULT = "make: *** [Makefile:3: test] Segmentation fault\n"


@pytest.mark.parametrize(
    "log",
    [
        "1 passed in 0.01s\n  unit: OK (1.0 seconds)\n  format: FAIL code 1 (0.3 seconds)",
        JEST_PASS
        + "Checking formatting...\n[warn] a.js\n[warn] Code style issues found in the above file.",
        JEST_PASS + "\u2009ERR_PNPM_RECURSIVE_FAIL\u2009\n\nSummary: 1 fails, 1 passes",
        "1 file would be reformatted, 1 file would be left unchanged.",
    ],
)
def test_a_later_failure_stands(db, log):
    assert report(db, "auto", log)["passed"] is False


@pytest.mark.parametrize(
    "log",
    [
        JEST_PASS + "some other tool",
        "0 errors, 1 warning, 0 informations",
        "Found 1 warning and 0 errors.",
    ],
)
def test_an_ending_that_settles_nothing_is_no_pass(db, log):
    assert report(db, "auto", log)["passed"] is None


@pytest.mark.parametrize("passes", [100, 3000])
def test_a_crash_after_any_number_of_passes_fails(db, passes):
    log = f"running {passes} tests\n" + "test a::b ... ok\n" * passes + SEGFAULT
    assert report(db, "auto", log, 0)["passed"] is False


PASSING_LINES = {
    "cargo_test": " ... ok",
    "pytest": " PASSED ",
    "go_test": "--- PASS",
    "jest": "✓ ",
    "vitest": "✓ ",
    "mocha": "✔ ",
    "bun": "(pass) ",
    "gtest": "[       OK ]",
    "ctest": " Passed ",
    "playwright": "✓ ",
}


@pytest.mark.parametrize(("tool", "mark"), PASSING_LINES.items())
def test_padding_with_passing_lines_changes_nothing(db, tool, mark):
    chance = random.Random(tool)
    names = [f"{tool}/{path.stem}" for path in sorted(FIXTURES.glob(f"logs/{tool}/*.log"))]
    logs = [log for log in map(fixture, names) if mark in log and log[0] not in "{<"]
    assert logs
    for log in logs:
        lines = log.splitlines(keepends=True)
        at = chance.choice([i for i, line in enumerate(lines) if mark in line])
        lines[at] *= chance.choice([30, 2500])
        for exit_code in (None, 0, 1):
            short, long = (
                report(db, "auto", text.encode(), exit_code) for text in (log, "".join(lines))
            )
            assert long["passed"] is short["passed"]
            if exit_code is None:
                assert long["errors"] == short["errors"]


def sarif(**run):
    return json.dumps({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "x"}}, **run}]})


def test_a_sarif_run_that_did_not_finish_has_failed(db):
    notice = {"level": "error", "message": {"text": "syntax error while parsing"}}
    invocation = {"executionSuccessful": True, "toolConfigurationNotifications": [notice]}
    broken = sarif(results=[], invocations=[invocation])
    assert errors(db, "auto", broken, "message", exit_code=0) == [("syntax error while parsing",)]
    assert report(db, "auto", sarif(results=None), 0)["passed"] is False
    assert report(db, "auto", sarif(results=[]))["passed"] is True


def test_sarif_braces_are_unescaped(db):
    result = {"level": "error", "message": {"text": "{{{0}}} is empty", "arguments": ["a"]}}
    assert errors(db, "auto", sarif(results=[result]), "message") == [("{a} is empty",)]


def junit(message, head=""):
    case = f'<testcase name="t"><failure message="{message}"/></testcase>'
    return f'{head}<testsuite tests="1" failures="1">\n{case}\n</testsuite>\n'


@pytest.mark.parametrize("newline", ["\n", ""])
def test_a_carriage_return_in_a_junit_message_loses_nothing(db, newline):
    log = junit("50%\r100% wrong").replace("\n", newline) + "\n"
    [(test, message)] = errors(db, "auto", log.encode(), "test", "message", exit_code=0)
    assert test == "t" and message.split() == ["50%", "100%", "wrong"]


def test_junit_is_read_in_its_declared_encoding(db):
    log = junit("café is shut", '<?xml version="1.0" encoding="ISO-8859-1"?>\n').encode("latin-1")
    assert errors(db, "auto", log, "message") == [("café is shut",)]


@pytest.mark.parametrize("exit_code", [None, 0])
def test_utf16_without_a_mark_is_named_and_is_no_pass(db, exit_code):
    found = report(db, "auto", fixture("pytest/default").encode("utf-16-le"), exit_code)
    assert found["passed"] is None and "byte order mark" in found["summary"]


@pytest.mark.parametrize(
    "shape",
    [
        "a.ts(1,2): error TS2304: {}",
        'Traceback (most recent call last):\n  File "a.py", line 2, in f\nValueError: {}',
        "fatal: {}",
        "{}",
        junit("{}"),
    ],
)
def test_a_secret_across_the_cut_of_a_message_is_redacted_first(db, shape):
    url = " postgres://al:hunter2hunter2@db/shop "
    for padding in range(940, 1000, 3):
        text = "x" * padding + url
        for message in (text + "y" * 200, "y" * 200 + url + "x" * padding):
            [(found,)] = errors(db, "auto", shape.format(message), "message", exit_code=1)
            stored = value(db, "SELECT reflect_redact(?)", found)
            assert "al:h" not in stored and "2@db" not in stored
