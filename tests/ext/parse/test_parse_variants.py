"""Rarer ways in which the tools report: older versions, other flags, relays and cut logs. Each
case lists (file, line, code, message) for every diagnostic."""

import pytest
from parse_support import errors

UNFORMATTED = "Diff in the formatting"
CASES = {
    "cargo_test/fmt": (
        "Diff in a.rs:3:\n-  1\n+    1\nDiff in b.rs at line 8:",
        [("a.rs", 3, None, UNFORMATTED), ("b.rs", 8, None, UNFORMATTED)],
    ),
    "cargo_test/error-from-main": (
        "     Running `target/debug/shop`\nError: no ledger\n\nCaused by:\n    it is closed",
        [(None, None, None, "Error: no ledger\nit is closed")],
    ),
    "cargo_test/windows-crash": (
        "Caused by:\n  process didn't exit successfully: `a.exe` (exit code: 0xc00000fd, STACK)",
        [(None, None, None, "the test process died (exit code: 0xc00000fd, STACK)")],
    ),
    "cargo_test/manifest-warning": (
        "warning: unused manifest key: package.autor\ntest result: ok. 1 passed; 0 failed",
        [(None, None, None, "unused manifest key: package.autor")],
    ),
    "cargo_test/unicode-excerpt": (
        "error[E0425]: no `x`\n  ╭▸ a.rs:3:5",
        [("a.rs", 3, "E0425", "no `x`")],
    ),
    "cargo_test/backtrace": (
        """
        ---- grows stdout ----
        thread 'grows' panicked at /rustc/1/library/alloc/src/vec.rs:9:5:
        too large
        stack backtrace:
           1: shop::grow
                     at ./src/lib.rs:7:5
           2: shop::grows
                     at ./src/lib.rs:20:5
        """,
        [("src/lib.rs", 7, None, "too large")],
    ),
    "pytest/tail-within-a-traceback": (
        """
        b.py:9: in test_b
        E   KeyError: 'whole reason'
        ___ test_c ___
        c.py:4: in test_c
        E   OSError: third
        === short test summary info ===
        FAILED a.py::test_a - first
        FAILED b.py::test_b - KeyE...
        FAILED c.py::test_c - OSEr...
        3 failed in 0.1s
        """,
        [
            ("b.py", 9, None, "KeyError: 'whole reason'"),
            ("c.py", 4, None, "OSError: third"),
            ("a.py", None, None, "first"),
        ],
    ),
    "pytest/exception-group": (
        """
        === FAILURES ===
        ___ test_a ___
          + Exception Group Traceback (most recent call last):
          |   File "a.py", line 4, in test_a
          |     run()
          | ExceptionGroup: tasks (1 sub-exception)
          +-+---------------- 1 ----------------
            | KeyError: 1
        """,
        [("a.py", 4, None, "ExceptionGroup: tasks (1 sub-exception)\nKeyError: 1")],
    ),
    "pytest/counted-progress": (
        "=== test session starts ===\na.py::test_a FAILED      [ 1/12]",
        [("a.py", None, None, "test_a failed")],
    ),
    "pytest/head-after-collection": (
        "=== test session starts ===\ncollected 5 items / 2 errors",
        [(None, None, None, "5 items / 2 errors")],
    ),
    "eslint/other-languages": (
        "a.js\n  1:1  error  One  x\n\nnotes.md\n  3:1  error  Two\nmd/no-html",
        [("a.js", 1, "x", "One"), ("notes.md", 3, "md/no-html", "Two")],
    ),
    "tsc/relayed": (
        """
        Error: a.ts:1:7 - error TS2304: One.
        [tsl] ERROR in /p/b.ts(2,7)
              TS2307: Two.
        ./app/c.tsx:3:7
        Type error: Three.
        """,
        [
            ("a.ts", 1, "TS2304", "One."),
            ("/p/b.ts", 2, "TS2307", "Two."),
            ("./app/c.tsx", 3, None, "Three."),
        ],
    ),
    "jest/warning-in-a-name": (
        "FAIL src/a (old)/a.test.js (5.1 s)\n  ● shows a Warning\n\n    no banner",
        [("src/a (old)/a.test.js", None, None, "no banner")],
    ),
    "jest/advice-before-the-reason": (
        """
        FAIL a.test.js
          ● loads

            Jest encountered an unexpected token

            Some advice.

            SyntaxError: no
        """,
        [("a.test.js", None, None, "Jest encountered an unexpected token\nSyntaxError: no")],
    ),
    "go_test/logged-before-the-error": (
        "--- FAIL: TestA (0.00s)\n    a_test.go:3: start\n    a_test.go:9: got 1, want 2",
        [("a_test.go", 9, None, "start\ngot 1, want 2")],
    ),
    "go_test/race": (
        """
        ==================
        WARNING: DATA RACE
        Read at 0x00c0 by goroutine 8:
          shop.Add()
              /p/shop.go:9 +0x39
        ==================
        --- FAIL: TestA (0.00s)
            testing.go:1399: race detected during execution of test
        """,
        [("/p/shop.go", 9, None, "race detected during execution of test")],
    ),
    "go_test/benchmarks": (
        "".join(f"Benchmark{n}\n    a_test.go:{n}: no\n--- FAIL: Benchmark{n}\n" for n in (1, 2)),
        [("a_test.go", 1, None, "no"), ("a_test.go", 2, None, "no")],
    ),
    "go_test/panic-without-goroutines": (
        "panic: no ledger\nFAIL\tshop\t0.1s",
        [(None, None, None, "panic: no ledger")],
    ),
    "go_test/example": (
        "--- FAIL: ExampleAdd (0.00s)\ngot:\n1\nwant:\n2\nFAIL",
        [(None, None, None, "got:\n1\nwant:\n2")],
    ),
    "go_test/module": (
        "go: downloading a.b/c v1.0.0\ngo: updates to go.mod needed",
        [(None, None, None, "updates to go.mod needed")],
    ),
    "ruff/pylint": ("a.py:1: [F401] unused", [("a.py", 1, "F401", "unused")]),
    "ruff/github": (
        "::error title=Ruff (F401),file=/p/a.py,line=1::a.py:1:8: F401 unused",
        [("a.py", 1, "F401", "unused")],
    ),
    "ruff/unparsed": (
        "error: Failed to parse a.py:1:8: Expected a name",
        [("a.py", 1, "invalid-syntax", "Expected a name")],
    ),
    "mypy/no-line": (
        'a/b.py: error: Duplicate module named "b"',
        [("a/b.py", None, None, 'Duplicate module named "b"')],
    ),
    "mypy/no-file": (
        "mypy: can't read file 'src'",
        [(None, None, None, "mypy: can't read file 'src'")],
    ),
    "gcc/versioned-driver-and-library": (
        "clang-17: error: no input files\nlibshop.so: undefined reference to `add'",
        [(None, None, None, "no input files"), (None, None, None, "undefined reference to `add'")],
    ),
    "maven/jenkins-branch": (
        "[Linux] [ERROR] /p/A.java:[5,1] not a statement",
        [("/p/A.java", 5, None, "not a statement")],
    ),
    "maven/cause": (
        """
        [ERROR] shop.ATest.opens -- Time elapsed: 0.1 s <<< ERROR!
        java.lang.IllegalStateException: no context
            at org.springframework.A.b(A.java:1)
        Caused by: java.io.IOException: no ledger
            at shop.Store.open(Store.java:9)
        """,
        [
            (
                "Store.java",
                9,
                None,
                "java.lang.IllegalStateException: no context\n"
                "Caused by: java.io.IOException: no ledger",
            )
        ],
    ),
    "junit/place-on-the-failure": (
        '<testsuite><testcase name="a"><failure file="a.cpp" line="4" message="not one"/>'
        "</testcase></testsuite>",
        [("a.cpp", 4, None, "not one")],
    ),
    "junit/labelled-place": (
        '<testsuite><testcase name="a"><failure message="not one">not one\nFile: a.cpp\nLine: 7'
        "</failure></testcase></testsuite>",
        [("a.cpp", 7, None, "not one")],
    ),
    "junit/kotlin-name-with-spaces": (
        '<testsuite><testcase name="a"><failure message="not one">at shop.Till.adds up(Till.kt:8)'
        "</failure></testcase></testsuite>",
        [("Till.kt", 8, None, "not one")],
    ),
    "junit/playwright": (
        '<testsuite><testcase name="pays"><failure message="a.spec.ts:3:1 pays">\n'
        "[firefox] › a.spec.ts:3:1 › pays\n\nError: no button\nat /shop/a.spec.ts:5:2"
        "</failure></testcase></testsuite>",
        [("/shop/a.spec.ts", 5, None, "Error: no button")],
    ),
    "sarif/rule-by-index": (
        '{"runs": [{"tool": {"driver": {"rules": [{"id": "A", "shortDescription": {"text": "no"}}]'
        '}}, "results": [{"ruleId": "A/1", "ruleIndex": 0}]}]}',
        [(None, None, "A/1", "no")],
    ),
    "cargo_test/one-diagnostic-indented": (
        "warning: unused\n --> a.rs:1:1\n\n  error: moved\n   --> a.rs:2:1\n\n  error: a quote",
        [("a.rs", 1, None, "unused"), ("a.rs", 2, None, "moved")],
    ),
    "tsc/indented-under-a-heading": (
        "types:\n  a.ts(1,1): error TS2304: no a\n  a.ts(2,1): error TS2304: no b",
        [("a.ts", 1, "TS2304", "no a"), ("a.ts", 2, "TS2304", "no b")],
    ),
    "go_test/old-vet": ("a.go:4: unreachable code", [("a.go", 4, None, "unreachable code")]),
    "go_test/packages-panic-alike": (
        "panic: no till\nFAIL\tshop/a\t0.1s\npanic: no till\nFAIL\tshop/b\t0.1s",
        [(None, None, None, "panic: no till")] * 2,
    ),
    "gcc/no-severity": (
        "a.c:1:9: b.h: No such file or directory\na.c:5: error: no x",
        [("a.c", 1, None, "b.h: No such file or directory"), ("a.c", 5, None, "no x")],
    ),
    "maven/clock-without-seconds": (
        "09:30 [ERROR] /shop/A.java:[3,1] no x",
        [("/shop/A.java", 3, None, "no x")],
    ),
    "pytest/instance-in-the-name": (
        """
        === test session starts ===
        a.py::TestTill::()::test_adds FAILED
        === FAILURES ===
        ___ TestTill.test_adds ___
        E   assert 1 == 2
        a.py:4: AssertionError
        === 1 failed, 1 pytest-warnings in 0.01 seconds ===
        """,
        [("a.py", 4, None, "assert 1 == 2")],
    ),
    "pytest/run-outside-the-root": (
        """
        === ERRORS ===
        ___ ERROR collecting tests/a.py ___
        E   ImportError: gone
        === short test summary info ===
        ERROR shop\\tests\\a.py
        === 1 error in 0.1s ===
        """,
        [("shop\\tests\\a.py", None, None, "ImportError: gone")],
    ),
    "pytest/sugar": (
        """
        Test session starts (platform: linux, Python 3.12.1, pytest 8.0.0, pytest-sugar 1.0.0)
        ―――― test_adds ――――
        E   assert 1 == 2
        a.py:4: AssertionError
        === short test summary info ===
        FAILED a.py::test_adds - assert 1 == 2
        Results (0.1s):
               1 failed
                 - a.py:3 test_adds
        """,
        [("a.py", 4, None, "assert 1 == 2")],
    ),
    "pytest/coverage-gate-without-a-table": (
        "a.py . [100%]\nERROR: Coverage failure: total of 5 is too low\n1 passed in 0.1s",
        [(None, None, None, "Coverage failure: total of 5 is too low")],
    ),
    "pytest/bad-flag-as-a-module": (
        "__main__.py: error: unrecognized arguments: --cov",
        [(None, None, None, "unrecognized arguments: --cov")],
    ),
    "cargo_test/build-script-warning": (
        "warning: shop@0.1.0: no till found\n    Finished dev [debuginfo] in 0.1 secs",
        [(None, None, None, "shop@0.1.0: no till found")],
    ),
    "maven/old-javac-under-ant": (
        "    [javac] /shop/A.java:3: missing return statement",
        [("/shop/A.java", 3, None, "missing return statement")],
    ),
    "eslint/react-scripts": (
        "Failed to compile.\n\nsrc/a.js\n  Line 5:7:  no x  no-undef",
        [("src/a.js", 5, "no-undef", "no x")],
    ),
    "eslint/codeframe": (
        "error: no x (no-undef) at src/a.js:5:7:\n> 5 | x",
        [("src/a.js", 5, "no-undef", "no x")],
    ),
    "eslint/visualstudio": (
        "src/a.js(5,7): error no-undef : no x.\n\n1 problem",
        [("src/a.js", 5, "no-undef", "no x")],
    ),
    "junit/python-traceback": (
        """
        <testsuite><testcase name="a"><error message="no">Traceback (most recent call last):
          File "a.py", line 4, in a
            run()
        OSError: no
        </error></testcase><testcase name="b"><error message="collection failure">b.py:1: in b
        E   ImportError: gone</error></testcase></testsuite>
        """,
        [
            ("a.py", 4, None, "OSError: no"),
            ("b.py", 1, None, "collection failure\nImportError: gone"),
        ],
    ),
}


@pytest.mark.parametrize("is_named", [True, False], ids=["named", "auto"])
@pytest.mark.parametrize("name", CASES)
def test_variant(db, name, is_named):
    log, expected = CASES[name]
    evaluator = name.split("/")[0] if is_named else "auto"
    assert errors(db, evaluator, log, "file", "line", "code", "message") == expected
