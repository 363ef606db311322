"""Times `reflect learn` on 1 GB of transcripts, half of it in one file.

The real commands of ../shared/trajectories are written as Claude Code's records, over and over.
Each edit follows a read of a 10 KB file, as reads are most of a real transcript.
"""

import gzip
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support import CLI, FIXTURES, SHARED

MOST_SECONDS, MOST_MEGABYTES = 60, 50
SOURCE_FILE = "    total = sum(item.price for item in basket)\n" * 220
CAPTURED = (FIXTURES / "agents/claude-code/transcript.jsonl").read_text().splitlines()
CALL, RESULT = json.loads(CAPTURED[3]), json.loads(CAPTURED[5])


def steps() -> Iterator[dict[str, Any]]:
    for turn in itertools.count():
        for path in sorted((SHARED / "trajectories").glob("*.jsonl.gz")):
            with gzip.open(path, "rt") as lines:
                for step in map(json.loads, lines):
                    yield step | {"session": f"{turn}-{step['session']}"}


def calls(step: dict[str, Any]) -> list[tuple[str, dict[str, str], str]]:
    if step["kind"] == "edit":
        file = {"file_path": step["file"]}
        return [("Read", file, SOURCE_FILE), ("Edit", file, "The file has been updated.")]
    return [("Bash", {"command": step["command"]}, step["output"])] if step["command"] else []


def records(step: dict[str, Any], key: str, common: dict[str, str]) -> Iterator[dict[str, Any]]:
    for tool, arguments, output in calls(step):
        status = step["exit_code"]
        text = f"Exit code {status}\n{output}" if status else output
        call = {"type": "tool_use", "id": key + tool, "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": key + tool, "content": text}
        yield CALL | common | {"message": CALL["message"] | {"content": [call]}}
        yield (RESULT | common) | {
            "message": {"content": [result | {"is_error": bool(status)}]},
            "toolUseResult": text if status else {"stdout": output, "stderr": ""},
        }


def write_transcripts(folder: Path, project: Path, size: int) -> None:
    written = 0
    for number, step in enumerate(steps()):
        session = "long" if written < size / 2 else step["session"].replace("/", "-")
        common = {"sessionId": session, "cwd": str(project)}
        with (folder / f"{session}.jsonl").open("a") as file:
            for record in records(step, str(number), common):
                written += file.write(json.dumps(record) + "\n")
        if written >= size:
            return


def main() -> int:
    megabytes = int(sys.argv[1]) if sys.argv[1:] else 1000
    with tempfile.TemporaryDirectory() as top:
        project, folder = Path(top, "project"), Path(top, ".claude/projects/project")
        folder.mkdir(parents=True)
        subprocess.run(["git", "init", "-q", project], check=True)
        write_transcripts(folder, project, megabytes * 1_000_000)
        started = time.monotonic()
        process = subprocess.Popen([CLI, "learn"], cwd=project, env={"HOME": top})
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - started
    memory = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(
        f"\n{megabytes} MB: {seconds:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of processor "
        f"time) and {memory:.0f} MB. Required for 1,000 MB: {MOST_SECONDS} s, {MOST_MEGABYTES} MB."
    )
    return int(bool(status) or seconds > MOST_SECONDS * megabytes / 1000 or memory > MOST_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
