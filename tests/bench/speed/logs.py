"""evaluate_output on a huge log, beside the Rust server and grep."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from parse import LARGE_LOGS, LOG_SIZE

from .programs import RustServer, Server, empty_project, run
from .table import Row, faster, interleave, under, within

ROUNDS = 9

Shape = tuple[str, str, str]  # the start, the line that fills the log, and the end

# What the failing test printed. Unlike passes, it is inside the report of the failure.
CHATTER = "INFO     app.store:store.py:41 wrote entry {} to the journal in 3 ms\n"
CAPTURED_LOGS = {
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


def write_log(project: Path, evaluator: str, shape: Shape) -> None:
    start, line, end = shape
    with (project / "log").open("w") as log:
        log.write(start)
        log.writelines(line.format(i) for i in range(LOG_SIZE // len(line.format(100_000))))
        log.write(end)
    (project / "reflect.toml").write_text(f'[eval.{evaluator}]\ncommand = "cat log"\n')


def evaluating(server: Server, project: Path, evaluator: str) -> Callable[[int], float]:
    def measure(_: int) -> float:
        seconds, text = server.call(
            "evaluate_output", evaluators=[evaluator], working_dir=str(project), language="any"
        )
        signal = json.loads(text)["signals"][0]
        is_found = signal["passed"] is False and "last" in json.dumps(signal["errors"])
        if type(server) is Server and not is_found:  # 0.1 takes these pytest logs for passes
            raise server.fault(f"missed the failure at the end: {text}")
        return server.settle(seconds)

    return measure


def rows_for(evaluator: str, filling: str, shape: Shape) -> Iterator[Row]:
    with empty_project() as project, empty_project() as other:
        write_log(project, evaluator, shape)
        (other / "reflect.toml").symlink_to(project / "reflect.toml")
        with Server(project) as server, RustServer(other) as rust:
            samples = interleave(
                ROUNDS,
                evaluating(server, project, evaluator),
                evaluating(rust, project, evaluator),
                lambda _: run(["grep", "-cE", "FAILED|panicked|error", "log"], project)[0],
            )
            ours, peer, grep = map(median, samples)
            work = f"`evaluate_output`, 50 MB of `{evaluator}` {filling}"
            yield faster(1, work, ours, "0.1", peer)
            yield within(5, work, ours, "grep", grep)
            yield under(30, f"{work}, peak memory", server.peak_bytes(), "0.1", rust.peak_bytes())


def log_rows() -> Iterator[Row]:
    for filling, shapes in (("passes", LARGE_LOGS), ("captured output", CAPTURED_LOGS)):
        for evaluator, shape in shapes.items():
            yield from rows_for(evaluator, filling, shape)
