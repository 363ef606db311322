"""Prints the figures of docs/performance.md, and fails when a target is missed."""

import argparse
import sys
from collections.abc import Callable, Iterator

from embedding import embedding_seconds  # before NumPy, which it holds to one thread
from functions import classify_timings, similarity_timings

from . import growth, hooks, keywords, logs, meaning
from .table import HEADINGS, Row, faster, hardware, print_cells, print_headings, within


def classify_rows() -> Iterator[Row]:
    ours, peer = classify_timings()
    yield faster(5, "`reflect_classify`, one message", ours, "each rule in turn", peer)


def similarity_rows() -> Iterator[Row]:
    ours, peer = similarity_timings()
    yield within(1.5, "`reflect_similarity`, 200 characters", ours, "RapidFuzz", peer)


def embed_rows() -> Iterator[Row]:
    for tokens in (16, 64):
        ours, peer = embedding_seconds(tokens)
        yield within(1.5, f"`reflect_embed`, {tokens} tokens", ours, "ONNX Runtime", peer)


ROWS: dict[str, Callable[[], Iterator[Row]]] = {
    "start": keywords.start_rows,
    "hook": hooks.hook_rows,
    "recall": keywords.recall_rows,
    "store": keywords.store_rows,
    "stats": keywords.stats_rows,
    "memory": keywords.memory_rows,
    "logs": logs.log_rows,
    "classify": classify_rows,
    "similarity": similarity_rows,
    "embed": embed_rows,
    "semantic": meaning.semantic_rows,
    "semantic-growth": meaning.semantic_growth_rows,
}
NAMES = [*ROWS, "growth"]


def print_rows(names: list[str]) -> bool:
    """Whether every target is met."""
    holds = True
    if names:
        print_headings(HEADINGS)
    for name in names:
        for row in ROWS[name]():
            print_cells(row.cells())
            holds &= row.is_met
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(prog="speed", description=__doc__)
    parser.add_argument("--rows", default=",".join(NAMES), help="by default, %(default)s")
    parser.add_argument("--largest", type=int, default=growth.SIZES[-1], help="store in `growth`")
    options = parser.parse_args()
    names = options.rows.split(",")
    for name in names:
        if name not in NAMES:
            parser.error(f"there is no row {name!r}; choose from {', '.join(NAMES)}")
    print(hardware())
    holds = print_rows([name for name in names if name in ROWS])
    if "growth" in names:
        growth.print_growth(options.largest)
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
