"""The server with its default backend, beside the Rust server."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import median, quantiles

from .corpus import lessons, queries
from .programs import RustServer, Server
from .stores import keyword_store, occurrence_store, project_with, rust_store
from .table import Row, faster, interleave, under, within

STARTS = 60
RECALLS = 200
WRITES = 100
COUNTS = 50
LEAST_FOUND = 0.25  # the share of queries that must find a lesson; some are unrelated
FEWEST_JUDGED = 8


def percentile_95(samples: list[float]) -> float:
    return quantiles(samples, n=20)[-1]


def starting(kind: type[Server], project: Path) -> Callable[[int], float]:
    found: list[bool] = []

    def measure(number: int) -> float:
        query = queries(number + 1)[number]
        with kind(project) as server:
            found.append(server.recall(query)[1])
            if len(found) >= FEWEST_JUDGED and sum(found) < len(found) * LEAST_FOUND:
                raise server.fault("finds too little for its speed to mean anything")
            return server.answered - server.started

    return measure


def recall_samples(*servers: Server, rounds: int = RECALLS) -> list[list[float]]:
    asked = queries(rounds + 1)
    answered: list[Server] = []

    def recalling(server: Server) -> Callable[[int], float]:
        def measure(number: int) -> float:
            seconds, has_found = server.recall(asked[number])
            answered.extend([server] * has_found)
            return server.settle(seconds)

        return measure

    samples = interleave(rounds, *map(recalling, servers))
    for server in servers:
        if answered.count(server) < rounds * LEAST_FOUND:
            raise server.fault("finds too little for its speed to mean anything")
    return samples


def storing(server: Server, size: int) -> Callable[[int], float]:
    """Of the lessons that follow the `size` in its store."""
    new = list(islice(lessons(size), WRITES + 1))
    merged: list[bool] = []

    def measure(number: int) -> float:
        seconds, text = server.call("store_reflection", **new[number].arguments())
        merged.append(bool(json.loads(text).get("is_duplicate")))
        if sum(merged) > WRITES / 10:
            raise server.fault("merges too many lessons for this to time a new one")
        return server.settle(seconds)

    return measure


def calling(server: Server, tool: str) -> Callable[[int], float]:
    return lambda _: server.settle(server.call(tool)[0])


@contextmanager
def serving(kind: type[Server], store: Path, config: str = "") -> Iterator[Server]:
    with project_with(store, config) as project, kind(project) as server:
        yield server


@contextmanager
def both_servers(size: int) -> Iterator[tuple[Server, Server]]:
    with (
        serving(Server, keyword_store(size)) as ours,
        serving(RustServer, rust_store(size)) as peer,
    ):
        yield ours, peer


def start_rows() -> Iterator[Row]:
    with project_with(keyword_store(10_000)) as project, project_with(rust_store(10_000)) as other:
        samples = interleave(STARTS, starting(Server, project), starting(RustServer, other))
    ours, peer = map(median, samples)
    yield faster(1, "Start to first recall answer, 10,000 lessons", ours, "0.1", peer)


def recall_rows() -> Iterator[Row]:
    for size, factor in ((10_000, 5), (100_000, 10)):
        with both_servers(size) as servers:
            ours, peer = recall_samples(*servers)
        work = f"Keyword recall, {size:,} lessons"
        yield faster(factor, f"{work}, median", median(ours), "0.1", median(peer))
        yield faster(
            factor, f"{work}, 95th percentile", percentile_95(ours), "0.1", percentile_95(peer)
        )


def store_rows() -> Iterator[Row]:
    for size in (1000, 10_000, 100_000):
        with both_servers(size) as servers:
            recall = median(recall_samples(servers[0])[0])
            ours, peer = map(median, interleave(WRITES, *(storing(s, size) for s in servers)))
        allowance = peer + 2 * recall
        yield within(1, f"Storing, {size:,} lessons", ours, "0.1 plus two recalls", allowance)


@contextmanager
def counting(occurrences: int) -> Iterator[Server]:
    with serving(Server, occurrence_store(occurrences)) as server:
        patterns = json.loads(server.call("get_error_patterns")[1])["patterns"]
        # By Zipf's law, the commonest few have most of them.
        if sum(pattern["occurrences"] for pattern in patterns) < occurrences / 2:
            raise server.fault(f"does not count the {occurrences} occurrences")
        yield server


def stats_rows() -> Iterator[Row]:
    with counting(1_000_000) as large, counting(10_000) as small:
        for tool in ("get_reflection_stats", "get_error_patterns"):
            many, few = map(median, interleave(COUNTS, calling(large, tool), calling(small, tool)))
            yield within(3, f"`{tool}`, 1,000,000 occurrences", many, "over 10,000", few)


def memory_rows() -> Iterator[Row]:
    with both_servers(100_000) as (ours, peer):
        recall_samples(ours)
        recall_samples(peer, rounds=20)  # it is slow, and more could only raise its peak
        for server in (ours, peer):
            interleave(WRITES, storing(server, 100_000))
            server.call("get_reflection_stats")
            server.call("get_error_patterns")
        work = "Server's peak memory, keyword, 100,000 lessons"
        yield under(20, work, ours.peak_bytes(), "0.1", peer.peak_bytes())
