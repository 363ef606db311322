"""evaluate_output on a huge log, beside the Rust server and grep."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from large_logs import LARGE_LOGS, Shape, write_log

from .programs import RustServer, Server, empty_project, run
from .table import Row, faster, interleave, under, within

ROUNDS = 9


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
        write_log(project / "log", shape)
        (project / "reflect.toml").write_text(f'[eval.{evaluator}]\ncommand = "cat log"\n')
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
    for evaluator, filling, shape in LARGE_LOGS:
        yield from rows_for(evaluator, filling, shape)
