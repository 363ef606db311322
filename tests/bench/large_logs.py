"""Logs of 50 MB that each end in the failure of a test called `last`."""

from pathlib import Path

LOG_SIZE = 50_000_000

Shape = tuple[str, str, str]  # the start, the text that fills the log, and the end

PASSES = {
    "cargo_test": (
        "running 900000 tests\n",
        "test store::tests::keeps_the_order_of_entries_{} ... ok\n",
        "test last ... FAILED\n\nfailures:\n\n---- last stdout ----\n"
        "thread 'last' panicked at src/lib.rs:9:5:\nboom\n\nfailures:\n    last\n\n"
        "test result: FAILED. 899999 passed; 1 failed; 0 ignored\n",
    ),
    "pytest": (
        "=== test session starts ===\n",
        "tests/test_store.py::test_keeps_the_order[{}] PASSED                  [ 50%]\n",
        "=== FAILURES ===\n___ test_last ___\ntests/test_store.py:9: in test_last\n"
        "E   assert 1 == 2\n=== short test summary info ===\n"
        "FAILED tests/test_store.py::test_last - assert 1 == 2\n"
        "=== 1 failed, 600000 passed in 9.00s ===\n",
    ),
}

# What the failing test printed. Unlike passes, it is inside the report of the failure.
CHATTER = "INFO     app.store:store.py:41 wrote entry {} to the journal in 3 ms\n"
CAPTURED = {
    "cargo_test": (
        "running 1 test\ntest last ... FAILED\n\nfailures:\n\n---- last stdout ----\n",
        CHATTER,
        "thread 'last' panicked at src/lib.rs:9:5:\nboom\n\nfailures:\n    last\n\n"
        "test result: FAILED. 0 passed; 1 failed; 0 ignored\n",
    ),
    "pytest": (
        "F [100%]\n=== FAILURES ===\n___ test_last ___\ntests/test_store.py:9: in test_last\n"
        "E   assert 1 == 2\n--- Captured log call ---\n",
        CHATTER,
        "=== short test summary info ===\nFAILED tests/test_store.py::test_last - assert 1 == 2\n"
        "1 failed in 9.00s\n",
    ),
}

WARNINGS = {
    "cargo_test": (
        "   Compiling shop v0.1.0 (/home/dev/shop)\n",
        "warning: unused variable: `total_{0}`\n     --> src/store.rs:{0}:9\n       |\n"
        "{0} |     let total_{0} = entries.len();\n"
        "       |         ^^^^^^^^^^^^ help: if this is intentional, prefix it with an underscore: "
        "`_total_{0}`\n\n",
        "running 1 test\n" + PASSES["cargo_test"][2],
    )
}

LARGE_LOGS = [
    (evaluator, filling, shape)
    for filling, shapes in (
        ("passes", PASSES),
        ("captured output", CAPTURED),
        ("warnings", WARNINGS),
    )
    for evaluator, shape in shapes.items()
]


def write_log(path: Path, shape: Shape) -> None:
    start, filler, end = shape
    with path.open("w") as log:
        log.write(start)
        log.writelines(filler.format(i) for i in range(LOG_SIZE // len(filler.format(100_000))))
        log.write(end)
