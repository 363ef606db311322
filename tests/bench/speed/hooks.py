"""`reflect hook` on Claude Code's payloads, beside the floor."""

import json
import os
import re
import runpy
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import mean, median

from support import CLI, FIXTURES, SHARED, value

from .corpus import Record
from .programs import FLOOR, STORE, Server, floor_project, run
from .stores import busy_store, project_with
from .table import Row, interleave, within

ROUNDS = 100
CONVERSATIONS_OF_A_PROJECT = 5
TRAJECTORIES = SHARED / "trajectories"
FAILING_LOG = FIXTURES / "logs/pytest/quiet.log"
PASSING_LOG = FIXTURES / "logs/pytest/passing-quiet.log"
FAULT_LOG = ".local/state/reflect/hook.log"
LESSON = "Keep the ledger's amounts in whole cents"


def send(project: Path, event: Record) -> tuple[float, bytes]:
    result = run([CLI, "hook", "--agent", "claude-code"], project, json.dumps(event).encode())
    faults = project.parent / FAULT_LOG
    if faults.exists():  # a hook that fails is as quiet as one that works, and may be quicker
        raise RuntimeError(f"the hook failed: {faults.read_text()}")
    return result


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
    return send(project, event)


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


def at_start(project: Path) -> Callable[[int], float]:
    def measure(number: int) -> float:
        event = {"hook_event_name": "SessionStart", "source": "startup", "cwd": str(project)}
        seconds, said = send(project, {"session_id": f"conversation-{number}", **event})
        if b"failed with" not in said:
            raise RuntimeError(f"the briefing has no remedy: {said!r}")
        return seconds

    return measure


def hook_row(name: str, event: Callable[[Path], Callable[[int], float]], factor: float) -> Row:
    with project_with(busy_store()) as project, floor_project() as bare:
        samples = interleave(ROUNDS, event(project), lambda _: run(FLOOR, bare)[0])
    ours, floor = map(median, samples)
    return within(factor, f"Hook: {name}", ours, "floor", floor)


def replayed_seconds() -> dict[str, list[float]]:
    """By event, and under "floor" the floor's after each. No agent is set up to send Stop."""
    scorer = runpy.run_path(str(TRAJECTORIES / "replay.py"))
    seconds: dict[str, list[float]] = defaultdict(list)
    with project_with(busy_store()) as project, floor_project() as bare:

        def timed(event: Record) -> str:
            if event["hook_event_name"] != "Stop":
                text = json.dumps(event | {"cwd": os.path.normpath(Path("/project", event["cwd"]))})
                moved = json.loads(re.sub(r"(?<![\w./-])/project\b", str(project), text))
                if not Path(moved["cwd"]).is_relative_to(project):
                    moved["cwd"] = str(project)
                Path(moved["cwd"]).mkdir(parents=True, exist_ok=True)
                seconds[event["hook_event_name"]].append(send(project, moved)[0])
                seconds["floor"].append(run(FLOOR, bare)[0])
            return ""

        for path in sorted(TRAJECTORIES.glob("*.jsonl.gz")):
            steps = scorer["load"](path)
            chosen = [*dict.fromkeys(step["session"] for step in steps)][
                :CONVERSATIONS_OF_A_PROJECT
            ]
            scorer["replay"]([step for step in steps if step["session"] in chosen], timed)
    return seconds


def hook_rows() -> Iterator[Row]:
    seconds = replayed_seconds()
    floor = mean(seconds.pop("floor"))
    every = [each for series in seconds.values() for each in series]
    yield within(2, f"Hook: mean of {len(every):,} replayed events", mean(every), "floor", floor)
    for name, event, factor in (
        ("before a command, with no guard", "PreToolUse", 1.3),
        ("a failure", "PostToolUseFailure", 4),
    ):
        yield within(factor, f"Hook: {name}, mean", mean(seconds[event]), "floor", floor)
    yield hook_row("four failed tests and their lesson", after_failure, 4)
    yield hook_row("the briefing", at_start, 4)
