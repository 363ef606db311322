"""Shapes of output that the captured fixtures lack. Each case lists (file, line, code, test,
message) for every diagnostic."""

import json

import pytest
from parse_support import errors, report

SARIF_RULE = {
    "id": "R1",
    "defaultConfiguration": {"level": "error"},
    "messageStrings": {"m": {"text": "{0} is unused {here}"}},
}
SARIF_PLACE = {"artifactLocation": {"index": 0}, "region": {"startLine": 4}}
SARIF_RUN = {
    "tool": {"driver": {"rules": [SARIF_RULE]}},
    "artifacts": [{"location": {"uri": "file:///C:/my%20app/a.cs"}}],
    "results": [
        {
            "ruleIndex": 0,
            "message": {"id": "m", "arguments": ["x"]},
            "locations": [{"physicalLocation": SARIF_PLACE}],
        },
        {"ruleId": "R1", "message": {"text": "hidden"}, "suppressions": [{"kind": "inSource"}]},
        {"ruleId": "R1", "message": {"text": "minor"}, "level": "note"},
    ],
}
RUSTC_SPAN = {"file_name": "a.rs", "line_start": 4, "is_primary": True, "label": "not `i32`"}
RUSTC = {"level": "error", "message": "mismatched", "code": {"code": "E0308"}}
ESLINT = {"ruleId": "semi", "severity": 2, "message": "Missing semicolon.", "line": 4}
RUFF = {"filename": "a.py", "location": {"row": 4}, "end_location": {}, "code": "F401"}
JEST_TEST = {"status": "failed", "fullName": "t", "failureMessages": ["no\n at f (b.js:4:1)"]}
JEST_SUITES = [
    {"name": "a.js", "status": "failed", "assertionResults": [JEST_TEST]},
    {"name": "c.js", "status": "failed", "message": "cannot load"},
]


def json_lines(*values):
    return "".join(json.dumps(value, separators=(",", ":")) + "\n" for value in values)


CASES = {
    "cargo_test/json": (
        json_lines(
            {"reason": "compiler-message", "message": RUSTC | {"spans": [{}, RUSTC_SPAN]}},
            {"reason": "build-finished", "success": False},
        ),
        [("a.rs", 4, "E0308", None, "mismatched: not `i32`")],
    ),
    "cargo_test/hanging-label": (
        """
        error[E0107]: too many arguments
         --> a.rs:1:8
          |
        1 | let x: R<A, B>;
          |        ^  --- help: remove this
          |        |
          |        expected 1 argument
        """,
        [("a.rs", 1, "E0107", None, "too many arguments: expected 1 argument")],
    ),
    "cargo_test/build-script": (
        """
        error: failed to run custom build command for `ssl v1.0.0`

        Caused by:
          process didn't exit successfully: `/t/build-1f2e` (exit status: 1)
          --- stderr
          no OpenSSL
        """,
        [
            (
                None,
                None,
                None,
                None,
                "failed to run custom build command for `ssl v1.0.0`\nno OpenSSL",
            )
        ],
    ),
    "cargo_test/overflow": (
        """
        running 1 test

        thread 'deep' has overflowed its stack
        error: test failed, to rerun pass `--lib`

        Caused by:
          process didn't exit successfully: `/t/a-1f2e` (signal: 6, SIGABRT: abort)
        """,
        [
            (None, None, None, "deep", "thread has overflowed its stack"),
            (None, None, None, None, "the test process died (signal: 6, SIGABRT: abort)"),
        ],
    ),
    "pytest/one-name-in-two-files": (
        """
        === FAILURES ===
        ___ test_a ___
        E   assert 1
        ___ test_a ___
        E   assert 2
        === short test summary info ===
        FAILED x.py::test_a - assert 1
        FAILED y.py::test_a - assert 2
        """,
        [("x.py", None, None, "test_a", "assert 1"), ("y.py", None, None, "test_a", "assert 2")],
    ),
    "pytest/conftest": (
        """
        ImportError while loading conftest '/a/conftest.py'.
        conftest.py:1: in <module>
            import absent
        E   ModuleNotFoundError: No module named 'absent'
        """,
        [("conftest.py", 1, None, None, "ModuleNotFoundError: No module named 'absent'")],
    ),
    "pytest/crash": (
        "=== test session starts ===\na.py .Fatal Python error: Segmentation fault\n",
        [(None, None, None, None, "Fatal Python error: Segmentation fault")],
    ),
    "pytest/doctest": (
        """
        === FAILURES ===
        ___ [doctest] a.add ___
        Expected:
            3
        Got:
            2

        /p/a.py:4: DocTestFailure
        """,
        [("/p/a.py", 4, None, "a.add", "Expected: 3 Got: 2")],
    ),
    "eslint/json": (
        json.dumps([{"filePath": "a.js", "messages": [ESLINT]}], indent=2),
        [("a.js", 4, "semi", None, "Missing semicolon")],
    ),
    "eslint/json-cut-short": (
        json.dumps([{"filePath": "a.js", "messages": [ESLINT, ESLINT]}])[:-20],
        [("a.js", 4, "semi", None, "Missing semicolon")],
    ),
    "eslint/compact-unix-and-next": (
        """
        a.js: line 1, col 2, Error - One. (semi)
        b.js:2:3: Two. [Warning/a/b]

        ./c.tsx
        3:4  Error: Three.  no-var
        """,
        [
            ("a.js", 1, "semi", None, "One"),
            ("b.js", 2, "a/b", None, "Two"),
            ("./c.tsx", 3, "no-var", None, "Three"),
        ],
    ),
    "eslint/rule-after-an-excerpt": (
        "/a.tsx\n  1:2  error  Impure\n\nWhy.\n\n> 1 |   total\n  2 | f()  react-hooks/purity\n",
        [("/a.tsx", 1, "react-hooks/purity", None, "Impure")],
    ),
    "go_test/json": (
        json_lines(
            {"Action": "output", "Test": "T/a", "Output": "    a_test.go:4: wrong\n"},
            {"Action": "output", "Test": "T/a", "Output": "--- FAIL: T/a (0.00s)\n"},
            {"Action": "output", "Test": "T", "Output": "--- FAIL: T (0.00s)\n"},
        ),
        [("a_test.go", 4, None, "T/a", "wrong")],
    ),
    "go_test/testify": (
        "--- FAIL: T (0.00s)\n    a_test.go:3: starting\n    a_test.go:4:\n"
        "        \tError Trace:\t/p/a_test.go:4\n        \tError:      \tShould be true\n"
        "        \tTest:       \tT\n",
        [("a_test.go", 4, None, "T", "Error: Should be true")],
    ),
    "go_test/timeout": (
        "panic: test timed out after 1s\n\trunning tests:\n\t\tTestSlow (1s)\n\n"
        "goroutine 7 [running]:\ntime.Sleep(0x1)\n\t/opt/go1/src/time/sleep.go:9 +0x1\n"
        "a.TestSlow(0x1)\n\t/p/a_test.go:4 +0x1\n",
        [("/p/a_test.go", 4, None, "TestSlow", "panic: test timed out after 1s")],
    ),
    "jest/json": (
        json_lines({"numFailedTests": 1, "testResults": JEST_SUITES}),
        [("b.js", 4, None, "t", "no"), ("c.js", None, None, None, "cannot load")],
    ),
    "jest/repeated-in-the-summary": (
        "FAIL a.test.js\n  ● g › t\n\n    boom\n\nSummary of all failing tests\n"
        "FAIL a.test.js\n  ● g › t\n\n    boom\n\nTests:       1 failed, 1 total\n",
        [("a.test.js", None, None, "g › t", "boom")],
    ),
    "vitest/one-error-for-two-tests": (
        """
        ⎯⎯⎯ Failed Tests 2 ⎯⎯⎯
         FAIL  |unit| a.test.ts > one
         FAIL  |unit| a.test.ts > two
        Error: boom
         ❯ load src/b.ts:4:1
        ⎯⎯⎯ Unhandled Rejection ⎯⎯⎯
        Error: late
        """,
        [
            ("src/b.ts", 4, None, "one", "Error: boom"),
            ("src/b.ts", 4, None, "two", "Error: boom"),
            (None, None, None, None, "Error: late"),
        ],
    ),
    "mypy/json": (
        json_lines(
            {"file": "a.py", "line": 4, "message": "m", "hint": None, "severity": "error"},
            {"file": "a.py", "line": 5, "message": "n", "hint": None, "severity": "note"},
        ),
        [("a.py", 4, None, None, "m")],
    ),
    "ruff/json": (
        json.dumps([RUFF | {"message": "unused"}], indent=2),
        [("a.py", 4, "F401", None, "unused")],
    ),
    "ruff/grouped-and-format": (
        "a.py:\n  4:8 F401 [*] unused\n\nWould reformat: b.py\n",
        [
            ("a.py", 4, "F401", None, "unused"),
            ("b.py", None, "unformatted", None, "File would be reformatted"),
        ],
    ),
    "gcc/other-linkers": (
        'ld.lld: error: undefined symbol: add\n  "_sub", referenced from:\n',
        [
            (None, None, None, None, "undefined symbol: add"),
            (None, None, None, None, 'undefined symbol "_sub"'),
        ],
    ),
    "maven/flake": (
        """
        [ERROR] a.ATest.shaky -- Time elapsed: 0.1 s <<< FAILURE!
        java.lang.AssertionError
        [WARNING] Flakes:
        [WARNING] a.ATest.shaky
        [WARNING] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0, Flakes: 1
        """,
        [],
    ),
    "maven/gradle": (
        "ATest > adds() FAILED\n    org.opentest4j.AssertionFailedError at ATest.java:4\n",
        [("ATest.java", 4, None, "ATest > adds()", "org.opentest4j.AssertionFailedError")],
    ),
    "maven/uncaught": (
        'Exception in thread "main" java.lang.Error: no\n'
        "\tat java.base/java.util.List.of(List.java:9)\n\tat a.Main.main(Main.java:4)\n",
        [("Main.java", 4, None, None, "java.lang.Error: no")],
    ),
    "python/group": (
        """
        start
          + Exception Group Traceback (most recent call last):
          |   File "a.py", line 9, in <module>
          | ExceptionGroup: tasks (1 sub-exception)
          +-+---------------- 1 ----------------
            | Traceback (most recent call last):
            |   File "a.py", line 4, in f
            | KeyError: 1
            +------------------------------------
        """,
        [("a.py", 4, None, None, "ExceptionGroup: tasks (1 sub-exception)\nKeyError: 1")],
    ),
    "node/thrown-string": (
        "/p/a.js:4\nthrow 'no';\n^\nno\n(Use `node --trace-uncaught ...`)\n\nNode.js v20.1.0\n",
        [("/p/a.js", 4, None, None, "no")],
    ),
    "junit/two-reports-on-a-line": (
        '<?xml version="1.0"?><testsuite><testcase name="a"/></testsuite><?xml version="1.0"?>'
        '<testsuite><testcase classname="C" name="b"><error message="x y"/></testcase></testsuite>',
        [(None, None, None, "C.b", "x y")],
    ),
    "sarif/by-reference": (
        json.dumps({"runs": [SARIF_RUN]}),
        [("C:/my app/a.cs", 4, "R1", None, "x is unused {here}")],
    ),
    "generic/compilers-and-annotations": (
        """
        A.cs(1,2): error CS1002: ; expected
        a.sh:2:3: warning: quote this [SC2086]
        a.sh:2:3: note: like so
        """,
        [("A.cs", 1, "CS1002", None, "; expected"), ("a.sh", 2, "SC2086", None, "quote this")],
    ),
    "generic/annotation": (
        "::error title=t,file=a.md,line=4::dead link%0Amore",
        [("a.md", 4, None, None, "dead link")],
    ),
}


@pytest.mark.parametrize("is_named", [True, False], ids=["named", "auto"])
@pytest.mark.parametrize("name", CASES)
def test_format(db, name, is_named):
    log, expected = CASES[name]
    evaluator = name.split("/")[0] if is_named else "auto"
    assert errors(db, evaluator, log, "file", "line", "code", "test", "message") == expected


@pytest.mark.parametrize(
    ("evaluator", "log"),
    [
        ("junit", "<testsuite><testcase name='a'></testsuite>"),
        ("junit", "<testsuite>" + "<a>" * 100_000),
        ("junit", '<!DOCTYPE t [<!ENTITY e "x">]>\n<testsuite><testcase name="&e;"/></testsuite>'),
        ("sarif", '{"runs": [{"tool": {}, "results": [,]}]}'),
        ("sarif", json.dumps({"runs": [{"tool": {}, "results": [0] * 300_001}]})),
    ],
    ids=["mismatched", "deep", "entity", "json", "too-large"],
)
def test_a_report_that_cannot_be_read_fails_and_says_why(db, evaluator, log):
    found = report(db, evaluator, log, 0)
    assert found["passed"] is False
    assert found["errors"][0]["message"].startswith("cannot read the ")
