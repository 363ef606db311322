"""evaluate_output on a huge log, beside the Rust server and grep."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from parse import LARGE_LOGS, LOG_SIZE

from .programs import RustServer, Server, empty_project, run
from .table import Row, faster, interleave, under, within

ROUNDS = 9


def write_log(project: Path, evaluator: str) -> None:
    start, line, end = LARGE_LOGS[evaluator]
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
        if type(server) is Server and "last" not in signal["errors"][0]["test"]:
            raise server.fault(f"missed the failure at the end: {text}")
        return server.settle(seconds)

    return measure


def rows_for(evaluator: str) -> Iterator[Row]:
    with empty_project() as project, empty_project() as other:
        write_log(project, evaluator)
        (other / "reflect.toml").symlink_to(project / "reflect.toml")
        with Server(project) as server, RustServer(other) as rust:
            samples = interleave(
                ROUNDS,
                evaluating(server, project, evaluator),
                evaluating(rust, project, evaluator),
                lambda _: run(["grep", "-cE", "FAILED|panicked|error", "log"], project)[0],
            )
            ours, peer, grep = map(median, samples)
            work = f"`evaluate_output`, 50 MB of `{evaluator}`"
            yield faster(1, work, ours, "0.1", peer)
            yield within(2, work, ours, "grep", grep)
            yield under(30, f"{work}, peak memory", server.peak_bytes(), "0.1", rust.peak_bytes())


def log_rows() -> Iterator[Row]:
    for evaluator in LARGE_LOGS:
        yield from rows_for(evaluator)
