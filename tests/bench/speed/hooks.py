"""`reflect hook` on Claude Code's payloads, beside the floor."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from support import CLI, FIXTURES

from .programs import Server, floor_command, run
from .stores import keyword_store, project_with
from .table import Row, interleave, within

ROUNDS = 100
FAILING_LOG = FIXTURES / "logs/pytest/quiet.log"
PASSING_LOG = FIXTURES / "logs/pytest/passing-quiet.log"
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
    return run([CLI, "hook", "--agent", "claude-code"], project, json.dumps(event).encode())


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
        return seconds

    return measure


def hook_rows() -> Iterator[Row]:
    cases = [("an ordinary command", after_ordinary_command, 1.3), ("a failure", after_failure, 5)]
    with project_with(keyword_store(10_000)) as project:
        for name, after, factor in cases:
            samples = interleave(ROUNDS, after(project), lambda _: run(floor_command(), project)[0])
            ours, floor = map(median, samples)
            yield within(factor, f"Hook after {name}, 10,000 lessons", ours, "floor", floor)
