"""The hook's CPU time in the portable build, beside the ordinary one. Fails if it is slower.

Usage: packaged_hook.py PORTABLE_PROGRAM
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from support import CLI, FIXTURES

ROUNDS = 200
LESSONS = 50
FAILURE = "Exit code 1\n" + (FIXTURES / "logs/pytest/default.log").read_text()
EVENTS: dict[str, dict[str, object]] = {
    "start": {"hook_event_name": "SessionStart", "source": "startup"},
    "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "parse the dates in report7"},
    "ordinary command": {
        "hook_event_name": "PostToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "ls"},
        "tool_response": {"stdout": "README.md\n"},
    },
    "failure": {
        "hook_event_name": "PostToolUseFailure",
        "tool_name": "Bash",
        "tool_input": {"command": "pytest"},
        "error": FAILURE,
    },
}


def cpu_milliseconds(program: Path, event: dict[str, object]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    payload = json.dumps({"session_id": os.urandom(8).hex(), "cwd": os.getcwd(), **event})
    subprocess.check_output([program, "hook", "--agent", "claude-code"], input=payload, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def is_as_fast(portable: Path) -> bool:
    subprocess.run(["git", "init", "--quiet"], check=True)
    for number in range(LESSONS):
        lesson = f"Parse the dates in report{number} with format{number}"
        words = ["add", "--task", f"report{number}", "--lesson", lesson]
        subprocess.run([CLI, *words], capture_output=True, check=True)
    print(f"{'Median CPU time, ms':20} {'make':>6} {'portable':>9}")
    ratios = []
    for name, event in EVENTS.items():
        pairs = [[cpu_milliseconds(each, event) for each in (CLI, portable)] for _ in range(ROUNDS)]
        ordinary, packaged = map(statistics.median, zip(*pairs, strict=True))
        print(f"{name:20} {ordinary:6.1f} {packaged:9.1f}")
        ratios.append(packaged / ordinary)
    return all(ratio <= 1 for ratio in ratios)


if __name__ == "__main__":
    program = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.clear()
        os.environ["HOME"] = folder
        os.chdir(folder)
        sys.exit(0 if is_as_fast(program) else "the portable hook is slower")
