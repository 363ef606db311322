"""How reflect's own costs grow with the store."""

from collections.abc import Callable
from statistics import median

from .hooks import after_failure, after_ordinary_command
from .keywords import WRITES, calling, percentile_95, recall_samples, starting, storing
from .programs import Server
from .stores import keyword_store, project_with
from .table import duration, interleave, megabytes, print_cells, print_headings

SIZES = [1000, 10_000, 100_000, 1_000_000]
PROCESSES = 30


def typical(rounds: int, measure: Callable[[int], float]) -> str:
    return duration(median(interleave(rounds, measure)[0]))


def costs(size: int) -> dict[str, str]:
    store = keyword_store(size)
    with project_with(store) as project:
        found = {
            "Start to first recall answer": typical(PROCESSES, starting(Server, project)),
            "Hook after an ordinary command": typical(PROCESSES, after_ordinary_command(project)),
            "Hook after a failure": typical(PROCESSES, after_failure(project)),
        }
        with Server(project) as server:
            recalls = recall_samples(server)[0]
            return found | {
                "Keyword recall, median": duration(median(recalls)),
                "Keyword recall, 95th percentile": duration(percentile_95(recalls)),
                "Storing": typical(WRITES, storing(server, size)),
                "`get_reflection_stats`": typical(3, calling(server, "get_reflection_stats")),
                "Server's peak memory": megabytes(server.peak_bytes()),
                "File size": megabytes(store.stat().st_size),
            }


def print_growth(largest: int) -> None:
    columns = {size: costs(size) for size in SIZES if size <= max(largest, SIZES[0])}
    print_headings(["Lessons", *(f"{size:,}" for size in columns)])
    for work in columns[SIZES[0]]:
        print_cells([work, *(column[work] for column in columns.values())])
