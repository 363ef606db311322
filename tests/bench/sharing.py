"""Times `reflect import` and `reflect export` on made-up lessons: see docs/sharing.md."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from support import CLI

WORDS = [f"{start}{end}" for start in ("con", "par", "re", "un", "de") for end in range(1000)]


def lines(count: int) -> Iterator[dict[str, object]]:
    """Each lesson has 50 words; every third has a vote and every tenth a signal."""
    generator = random.Random(0)

    def words(number: int) -> list[str]:
        return generator.choices(WORDS, k=number)

    for number in range(count):
        start = {"reflect": 1, "id": f"019cebad-7a00-7000-8000-{number:012x}"}
        dated = start | {"created_at": "2026-03-14T09:26:53.000Z"}
        texts = {"lesson": words(20), "task": words(10), "critique": words(18)}
        yield {
            **dated,
            **{name: " ".join(text) for name, text in texts.items()},
            "kind": "lesson",
            "outcome": "failure",
            "tags": words(2),
        }
        if number % 3 == 0:
            yield dated | {"kind": "vote", "vote_id": f"{number:032x}", "helpful": True}
        if number % 10 == 0:
            errors = [{"message": f"ModuleNotFoundError: No module named '{words(1)[0]}'"}]
            yield start | {"kind": "signal", "evaluator": "pytest", "errors": errors}


def measure(label: str, project: Path, *arguments: str) -> None:
    project.mkdir(exist_ok=True)
    environment = {"HOME": str(project.parent), "REFLECT_DB": str(project / "reflect.db")}
    started = time.monotonic()
    process = subprocess.Popen(
        [CLI, *arguments], cwd=project, env=environment, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    elapsed = time.monotonic() - started
    if status:
        sys.exit(f"{label} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    processor = usage.ru_utime + usage.ru_stime
    print(f"{label}: {processor:.1f} s CPU, {elapsed:.1f} s elapsed, {megabytes:.0f} MB")


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        file = folder / "lessons.jsonl"
        with file.open("w") as out:
            out.writelines(json.dumps(line) + "\n" for line in lines(count))
        print(f"{count} lessons, {file.stat().st_size / 1e6:.0f} MB")
        measure("import", folder / "project", "import", str(file))
        measure("import again", folder / "project", "import", str(file))
        measure("export", folder / "project", "export")
        measure("export as Markdown", folder / "project", "export", "--format=markdown")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
