"""Tools that no format describes, and the line that stands for a failure's cause."""

import json

import pytest
from parse_support import errors, report
from support import FIXTURES

CASES = [json.loads(line) for line in (FIXTURES / "other_tools.jsonl").read_bytes().splitlines()]
# Their verdict is right, but the error lacks its place or message.
UNREAD = {
    f"{tool}-fail"
    for tool in """autoflake buf criterion depcheck git-apply gitlint go-flag htmlhint mamba
    mdformat mix-format perlcritic py-compile pydocstyle redocly rescript sha256sum shunit2 solhint
    stylus taplo tidy uv-sync""".split()  # noqa: SIM905
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_real_runs(db, case):
    output, passed = case["output"], case["passed"]
    tail = "".join(output.splitlines(keepends=True)[-20:])
    assert report(db, "auto", output, case["exit_code"])["passed"] is passed
    for text in (output, tail):
        assert report(db, "auto", text)["passed"] in (passed, None)
    for label in [] if case["id"] in UNREAD else case["errors"]:
        assert any(
            (file or "").endswith(label["file"] or "")
            and label["line"] in (None, line)
            and (label["message_has"] or "") in f"{test} {message}"
            for file, line, test, message in errors(
                db, "auto", output, "file", "line", "test", "message"
            )
        )


@pytest.mark.parametrize(
    ("log", "passed"),
    [
        ("Tests: succeeded 2, failed 0, canceled 0", True),
        ("Tests: succeeded 2, failed 1, canceled 0", False),
        ("host : ok=2 changed=1 unreachable=0 failed=0", True),
        ("host : ok=2 changed=1 unreachable=0 failed=1", False),
        ("host : ok=0 changed=0 unreachable=1 failed=0", False),
        ("Passed: 2 Skipped: 0 Failed: 1", False),
        ("Passed: 2 Failed: 0 Skipped: 1", True),
        ("a.tcl:\tTotal\t1\tPassed\t1\tSkipped\t0\tFailed\t0", True),
        ("Contracts: 0 kept, 1 broken.", False),
        ("Executed 2 tests, with 0 failures (0 unexpected) in 0.002 (0.002) seconds", True),
        ("Executed 0 tests, with 0 failures", None),
        ("2 of 3 passed", None),
        ("2 passed, 1 stuck", None),
        ("Step 2 passed", None),
        ("FAILED - 3 passed, 0 failed", None),
        ("Interrupted: 3 passed", None),
        ("expected 0 errors", None),
        ("Case 3 gave the right error", None),
        ("errors = 0", None),
        ("Errors: 2\nFailed: 0\nPassed: 3", False),
        ("1 chart(s) linted, 0 chart(s) failed", True),
        ("1 scenario (1 undefined)\n3 steps (1 undefined, 2 passed)", False),
        ("# PASS:  1\n# XFAIL: 1\n# FAIL:  0\n# ERROR: 0", True),
        ("Fail: 1\nErrors found: 0", False),
        ("  ✔ reports 2 failed jobs\n\n  2 tests passed\n  1 known failure", True),
        ("1 scenario (1 passed)\nsrc/untidy.go", None),
        ("a.x:1:7: unused variable\n0 errors in 1 file", False),
        ("The call failed as expected", None),
        ('\treturn fmt.Errorf("failed to read: %w", err)', None),
        ("a.py:12:    raise Failed(reason)", None),
    ],
)
def test_verdicts_from_common_shapes(db, log, passed):
    assert report(db, "auto", log)["passed"] is passed


@pytest.mark.parametrize(
    ("line", "place"),
    [
        ("  at run (/home/dev/my project/a.x:7:10)", ("/home/dev/my project/a.x", 7)),
        ('  (file "a.x" line 7)', ("a.x", 7)),
        ("  on line 7 of lib/a.x", ("lib/a.x", 7)),
        ("  a.x 7:5  root", ("a.x", 7)),
        ("  at Cart.Add() in /src/a.x:line 7", ("/src/a.x", 7)),
        ("  /src/a.x:7", ("/src/a.x", 7)),
        ("\tat org.junit.Assert.fail(Assert.java:89)\n\tat A.adds(A.java:7)", ("A.java", 7)),
        ("  at example.com:443", (None, None)),
    ],
)
def test_a_frame_places_the_error(db, line, place):
    assert errors(db, "auto", f"fatal: no total\n{line}", "file", "line", exit_code=1) == [place]


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        ("ash: foo: not found", "ash: foo: not found"),
        ('error: no licence key\nerror: script "x" exited with code 1', "error: no licence key"),
        ("error: no licence key\nFound 2 errors.\nCleaning up", "error: no licence key"),
        ("acme error no such plan\nacme error try another plan", "acme error no such plan"),
        ("cannot open plan.x\nhint: it could not hurt to retry", "cannot open plan.x"),
        ('sed: 1: "f.txt": invalid command code f', 'sed: 1: "f.txt": invalid command code f'),
    ],
)
def test_the_cause_is_the_error_and_not_a_count_advice_or_clean_up(db, log, cause):
    assert errors(db, "auto", log, "message", exit_code=1) == [(cause,)]


def test_a_line_that_only_names_a_place_is_the_last_resort(db):
    log = "Modules need a summary.\n  lib/a.x:12 (Cart)\n"
    assert report(db, "auto", log)["passed"] is None
    assert errors(db, "auto", log, "file", "line", exit_code=1) == [("lib/a.x", 12)]
    assert errors(db, "auto", log + "fatal: no plan", "message", exit_code=1) == [
        ("fatal: no plan",)
    ]


def test_an_error_that_a_format_confirms_is_reported_once(db):
    log = "SyntaxError: /src/a.js: Unexpected token (2:12)\n  at f (/node_modules/b.js:3:4)"
    assert errors(db, "auto", log, "file", "line") == [("/src/a.js", 2)]


def test_a_code_frame_is_no_part_of_a_cause(db):
    log = "  × Formatter would have printed:\n    366 366 │ : Math.min("
    assert errors(db, "auto", log, "message", exit_code=1) == [("Formatter would have printed:",)]
