"""Replays recorded conversations through the hook, with the scorer that comes with them.

The scorer cannot tell a useful remedy from junk, so --sample prints remedies for a reader to judge.
"""

import argparse
import importlib
import random
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from support import CLI, SHARED

RECORDINGS = SHARED / "trajectories"
sys.path.insert(0, str(RECORDINGS))
sys.dont_write_bytecode = True
scorer = importlib.import_module("replay")


def play(path: Path) -> tuple[Counter[str], list[str]]:
    """The scorer's counts, and the first line in which each remedy was shown."""
    steps = scorer.load(path)
    failures = scorer.failures_of(steps)
    with tempfile.TemporaryDirectory() as folder:
        spent = scorer.replay(steps, scorer.Hook(str(CLI), Path(folder).resolve()))
    shown: dict[str, str] = {}
    for step in steps:
        for line in "\n".join([*step.get("briefing", []), step.get("after", "")]).splitlines():
            if found := re.search(r"\(id (\w+)", line):
                shown.setdefault(found[1], f"{path.name.split('.')[0]}: {line}")
    return scorer.tally(steps, failures, spent), list(shown.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", default=["*"])
    parser.add_argument("--sample", type=int, default=0)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    paths = sorted(path for name in given.projects for path in RECORDINGS.glob(f"{name}.jsonl.gz"))
    if not paths:
        sys.exit(f"no recordings in {RECORDINGS}")
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(play, paths))
    total = sum((counts for counts, _ in results), Counter[str]())
    shown = [line for _, lines in results for line in lines]
    for line in random.Random(given.seed).sample(shown, min(given.sample, len(shown))):
        print(line)

    named, warned, _, size, noise = scorer.figures(total)
    rows = [
        ("Fix named", f"{named:.0f}%", "75% or more", named >= 75),
        ("Named before the command ran", f"{warned:.0f}%", "55% or more", warned >= 55),
        ("New failures answered", f"{noise:.1f}%", "6% or less", noise <= 6),
        ("Bytes a conversation", f"{size:.0f}", "500 or less", size <= 500),
    ]
    print(
        f"{total['sessions']} conversations, {total['counted']} repeated mistakes scored, "
        f"{len(shown)} distinct remedies shown"
    )
    for name, figure, required, holds in rows:
        print(f"{name:30}{figure:>6}   {required}{'' if holds else '   MISSED'}")
    sys.exit(0 if all(holds for *_, holds in rows) else 1)


if __name__ == "__main__":
    main()
