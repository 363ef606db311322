"""`reflect hook` on Claude Code's payloads, beside the floor."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

from support import CLI, FIXTURES, value

from .programs import STORE, Server, floor_command, run
from .stores import keyword_store, project_with
from .table import Row, interleave, within

ROUNDS = 100
FAILING_LOG = FIXTURES / "logs/pytest/quiet.log"
PASSING_LOG = FIXTURES / "logs/pytest/passing-quiet.log"
FAULT_LOG = ".local/state/reflect/hook.log"
LESSON = "Keep the ledger's amounts in whole cents"


def hook(project: Path, number: int, command: str, output: str, status: int) -> tuple[float, bytes]:
    event: dict[str, object] = {
        "session_id": f"conversation-{number}",
        "transcript_path": str(project.parent / "transcript.jsonl"),
        "cwd": str(project),
        "hook_event_name": "PostToolUseFailure" if status else "PostToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": command},
        "tool_use_id": f"use-{number}-{status}-{command}",
    }
    if status:
        event |= {"error": f"Exit code {status}\n{output}", "is_interrupt": False}
    else:
        event["tool_response"] = {"stdout": output, "stderr": "", "interrupted": False}
    result = run([CLI, "hook", "--agent", "claude-code"], project, json.dumps(event).encode())
    faults = project.parent / FAULT_LOG
    if faults.exists():  # a hook that fails is as quiet as one that works, and may be quicker
        raise RuntimeError(f"the hook failed: {faults.read_text()}")
    return result


def closed_incidents(project: Path) -> int:
    with closing(sqlite3.connect(project / STORE)) as db:
        return int(value(db, "SELECT count(closed_at) FROM incidents"))


def after_ordinary_command(project: Path) -> Callable[[int], float]:
    listing = "".join(
        f"-rw-r--r-- 1 dev dev {1000 + 37 * i} Mar 14 09:26 module_{i}.py\n" for i in range(30)
    )

    def measure(number: int) -> float:
        seconds, said = hook(project, number, "ls -l src", listing, 0)
        if said:
            raise RuntimeError(f"the hook spoke after ls: {said!r}")
        return seconds

    return measure


def after_passing_check(project: Path) -> Callable[[int], float]:
    """Unlike `ls`, a check may close an incident, so the hook reads the store. Some are open."""
    hook(project, 0, "pytest -q", FAILING_LOG.read_text(), 1)
    built = (FIXTURES / "logs/cargo_test/passing.log").read_text()
    return lambda number: hook(project, number, "cargo test", built, 0)[0]


def after_failure(project: Path) -> Callable[[int], float]:
    """Each failure opens incidents anew and is shown a lesson; a passing run then closes them."""
    failing, passing = FAILING_LOG.read_text(), PASSING_LOG.read_text()
    with Server(project) as server:
        _, text = server.call("evaluate_output", output=failing, exit_code=1)
        words = {"task": "total a ledger", "critique": "It used floats", "lesson": LESSON}
        signals = json.loads(text)["signals"]
        server.call("reflect_on_output", **words, outcome="failure", signals=signals)

    def measure(number: int) -> float:
        seconds, said = hook(project, number, "pytest -q", failing, 1)
        if LESSON.encode() not in said:
            raise RuntimeError(f"the hook did not show the lesson: {said!r}")
        hook(project, number, "pytest -q", passing, 0)
        # Just once, since looking tidies the write-ahead log on the hook's behalf.
        if number == 1 and closed_incidents(project) < 2 * len(signals[0]["errors"]):
            raise RuntimeError("the hook does not open and close the incidents in each round")
        return seconds

    return measure


def hook_row(name: str, after: Callable[[Path], Callable[[int], float]], factor: float) -> Row:
    """The floor has a copy of its own, or it would pay to checkpoint what the hook has written."""
    store = keyword_store(10_000)
    with project_with(store) as project, project_with(store) as other:
        samples = interleave(ROUNDS, after(project), lambda _: run(floor_command(), other)[0])
    ours, floor = map(median, samples)
    return within(factor, f"Hook after {name}, 10,000 lessons", ours, "floor", floor)


def hook_rows() -> Iterator[Row]:
    yield hook_row("an ordinary command", after_ordinary_command, 1.3)
    yield hook_row("a passing test run", after_passing_check, 1.3)
    yield hook_row("a failure", after_failure, 5)
