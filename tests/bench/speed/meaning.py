"""The semantic backend, beside mcp-memory-service and beside itself on a large store."""

from collections.abc import Iterator
from statistics import median

from .keywords import recall_samples, serving, starting
from .programs import MmsServer, Server
from .stores import mms_store, project_with, semantic_store
from .table import Row, faster, interleave, within

CONFIG = '[storage]\nbackend = "semantic"\n'
STARTS = 7


def semantic_rows() -> Iterator[Row]:
    work = "Semantic backend, 1,000 lessons"
    with (
        project_with(semantic_store(1000), CONFIG) as project,
        project_with(mms_store(1000)) as other,
    ):
        samples = interleave(STARTS, starting(Server, project), starting(MmsServer, other))
        ours, peer = map(median, samples)
        yield faster(50, f"{work}, start to first answer", ours, "mms", peer)

        # Not interleaved: ONNX Runtime's threads spin after a call, and would slow whoever is next.
        turns: dict[type[Server], list[float]] = {Server: [], MmsServer: []}
        for kind, folder in [(Server, project), (MmsServer, other)] * 2:
            with kind(folder) as server:
                turns[kind] += recall_samples(server, rounds=100)[0]
        yield faster(3, f"{work}, recall", median(turns[Server]), "mms", median(turns[MmsServer]))


def semantic_growth_rows() -> Iterator[Row]:
    with (
        serving(Server, semantic_store(100_000), CONFIG) as large,
        serving(Server, semantic_store(1000), CONFIG) as small,
    ):
        many, few = map(median, recall_samples(large, small))
    yield within(3, "Semantic recall, 100,000 lessons", many, "at 1,000", few)
