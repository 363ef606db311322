"""reflect_embed beside ONNX Runtime and OpenBLAS, on one thread: `make bench-embedding`.

Each timing function returns (ours, the peer's) in seconds of CPU time, as medians of alternating
rounds, so that other work on the machine weighs on both alike.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # read when NumPy is first imported

import json
import sqlite3
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np
from model_reference import (
    MODEL,
    as_vector,
    drive,
    our_tokens,
    reference_tokens,
    reference_vector,
    runtime,
)
from support import ROOT, SHARED, connect, value

Timings = tuple[float, float]
Measure = Callable[[], float]

# The outputs and inputs of each matrix product in one pass.
PRODUCTS = ([(384, 384)] * 4 + [(1536, 384), (384, 1536)]) * 6


def open_embedder() -> sqlite3.Connection:
    os.environ["REFLECT_MODEL"] = str(MODEL)
    db: sqlite3.Connection = connect()
    return db


def embed(db: sqlite3.Connection, text: str) -> bytes:
    return bytes(value(db, "SELECT reflect_embed(?)", text))


def text_of(tokens: int) -> str:
    words = ["close", "the", "pool", "before", "each", "test", "ends"] * tokens
    text = " ".join(words[: tokens - 2])
    assert len(reference_tokens(text)) == tokens
    return text


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.thread_time()
    work()
    return time.thread_time() - start


def alternate(ours: Measure, peer: Measure, rounds: int) -> Timings:
    pairs = [(ours(), peer()) for _ in range(rounds + 1)][1:]  # the first round warms up
    return statistics.median(a for a, _ in pairs), statistics.median(b for _, b in pairs)


def embedding_seconds(tokens: int, rounds: int = 40) -> Timings:
    """All of reflect_embed, against ONNX Runtime's pass over tokens that are ready."""
    db = open_embedder()
    text = text_of(tokens)
    ids = np.array([reference_tokens(text)], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    return alternate(
        lambda: cpu_seconds(lambda: embed(db, text)),
        lambda: cpu_seconds(lambda: runtime().run(None, inputs)),
        rounds,
    )


def first_vector_seconds(rounds: int = 5) -> Timings:
    """Opening the model and embedding 16 tokens in a new process, without Python's own start."""

    def measure(setup: str, work: str) -> float:
        script = (
            f"from embedding import *; text = {text_of(16)!r}; {setup}\n"
            f"print(cpu_seconds(lambda: {work}))"
        )
        path = os.pathsep.join([str(ROOT / "tests" / "helpers"), str(ROOT / "tests" / "bench")])
        environment = {**os.environ, "PYTHONPATH": path}
        return float(subprocess.check_output([sys.executable, "-c", script], env=environment))

    return alternate(
        lambda: measure("db = open_embedder()", "embed(db, text)"),
        lambda: measure("", "reference_vector(text)"),
        rounds,
    )


def multiply_seconds(tokens: int, rounds: int = 10) -> Timings:
    """The matrix products of one pass: our kernel, against the sgemm of NumPy's OpenBLAS."""
    weights = [np.full(shape, 0.5, dtype=np.float32) for shape in PRODUCTS]
    rows = {width: np.ones((tokens, width), dtype=np.float32) for width in (384, 1536)}
    columns = {width: states.T.copy() for width, states in rows.items()}

    def sgemm() -> float:
        """With the tokens as rows or as columns, whichever it does faster."""
        return min(
            cpu_seconds(lambda: all((rows[w.shape[1]] @ w.T).size for w in weights)),
            cpu_seconds(lambda: all((w @ columns[w.shape[1]]).size for w in weights)),
        )

    return alternate(
        lambda: min(map(float, drive("multiply", str(tokens), "3"))),
        lambda: min(sgemm() for _ in range(3)),
        rounds,
    )


def recall_texts() -> list[str]:
    """The queries, the lessons with their fields joined, and both sides of each pair."""
    texts = []
    for path in sorted((SHARED / "recall").glob("*/*.jsonl")):
        for line in path.read_bytes().splitlines():
            row = json.loads(line)
            if "task" in row:
                texts.append(" ".join([row["task"], row["critique"], row["lesson"], *row["tags"]]))
            texts += [row[key] for key in ("query", "a", "b") if key in row]
    return list(dict.fromkeys(texts))


def agreement(texts: list[str]) -> tuple[int, float]:
    """How many texts get the reference's tokens, and the least cosine with its vectors."""
    db = open_embedder()
    same = sum(a == reference_tokens(b) for a, b in zip(our_tokens(texts), texts, strict=True))
    least = min(
        float(as_vector(embed(db, text)).astype(float) @ reference_vector(text)) for text in texts
    )
    return same, least


def show(work: str, peer_name: str, timings: Timings) -> None:
    ours, peer = (seconds * 1000 for seconds in timings)
    print(
        f"{work:30}{ours:7.1f} ms   {peer_name:14}{peer:7.1f} ms   {ours / peer:.2f}x", flush=True
    )


def main() -> int:
    print("Kernel:", drive("kernels")[0])
    for tokens in (16, 64, 256):
        show(f"reflect_embed, {tokens} tokens", "ONNX Runtime", embedding_seconds(tokens))
    show("Opening and first vector", "ONNX Runtime", first_vector_seconds())
    for tokens in (16, 64):
        show(f"Matrix products, {tokens} tokens", "OpenBLAS", multiply_seconds(tokens))
    texts = recall_texts()
    if not texts:
        sys.exit(f"The recall sets are not in {SHARED / 'recall'}.")
    same, least = agreement(texts)
    print(f"Recall sets: same tokens for {same} of {len(texts)} texts, least cosine {least:.7f}")
    return 0 if same == len(texts) and least >= 0.999 else 1


if __name__ == "__main__":
    sys.exit(main())
