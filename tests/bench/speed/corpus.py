"""Any number of lessons, recombined from the recall sets, and the queries to ask of them."""

import json
import random
from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from support import SHARED

SEED = 0
LESSONS_PER_ERROR = 10

Record = dict[str, Any]


class Lesson(NamedTuple):
    task: str
    critique: str
    lesson: str
    tags: list[str]
    signals: list[Record]
    sources: tuple[int, ...]  # the originals that it was made from

    def text(self) -> str:
        return "\n".join([self.task, self.critique, self.lesson, json.dumps(self.tags)])

    def arguments(self) -> Record:
        """For store_reflection."""
        words = {"task": self.task, "critique": self.critique, "lesson": self.lesson}
        return {**words, "tags": self.tags, "outcome": "failure"}


@cache
def shuffled(pattern: str) -> list[Record]:
    paths = sorted(SHARED.glob(pattern))
    records = [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
    if not records:
        raise FileNotFoundError(f"the benchmark needs {SHARED / pattern}")
    random.Random(SEED).shuffle(records)
    return records


def originals() -> list[Record]:
    return shuffled("recall/*/lessons.jsonl")


def queries(number: int) -> list[str]:
    return [record["query"] for record in shuffled("recall/*/queries.jsonl")[:number]]


def splice(start: str, end: str) -> str:
    first, second = start.split(), end.split()
    return " ".join(first[: (len(first) + 1) // 2] + second[len(second) // 2 :])


def signals_for(position: int) -> list[Record]:
    if position % LESSONS_PER_ERROR:
        return []
    messages = shuffled("outputs/messages.jsonl")
    real = messages[position // LESSONS_PER_ERROR % len(messages)]
    error = {"message": real["message"], "code": real["code"]}
    return [{"evaluator": real["evaluator"], "passed": False, "errors": [error]}]


def lessons(start: int = 0) -> Iterator[Lesson]:
    """The originals and then, without end, mixtures of three. The position alone decides each."""
    real = originals()
    for position in count(start):
        sources: tuple[int, ...] = (position,) * 3
        if position >= len(real):
            sources = tuple(random.Random(SEED + position).sample(range(len(real)), 3))
        a, b, c = (real[source] for source in sources)
        lesson = a["lesson"] if a is c else splice(a["lesson"], c["lesson"])
        yield Lesson(a["task"], b["critique"], lesson, a["tags"], signals_for(position), sources)
