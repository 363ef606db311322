"""Targets, and the Markdown that reports them."""

import os
import platform
import sqlite3
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

MEGABYTE = 1_000_000
HEADINGS = ["Work", "reflect", "Compared with", "Ratio", "Target", "Met"]


def figure(number: float) -> str:
    """About three significant digits."""
    return f"{number:,.{0 if number >= 100 else 1 if number >= 10 else 2}f}"


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{figure(seconds)} s"
    return f"{figure(seconds * 1e3)} ms" if seconds >= 1e-4 else f"{figure(seconds * 1e6)} µs"


def megabytes(size: float) -> str:
    return f"{figure(size / MEGABYTE)} MB"


class Row(NamedTuple):
    work: str
    ours: str
    peer: str
    ratio: str
    target: str
    is_met: bool

    def cells(self) -> list[str]:
        return [*self[:-1], "yes" if self.is_met else "**no**"]


def within(factor: float, work: str, ours: float, peer_name: str, peer: float) -> Row:
    compared = f"{peer_name}: {duration(peer)}"
    ratio = f"{figure(ours / peer)}×"
    return Row(work, duration(ours), compared, ratio, f"within {factor:g}×", ours <= factor * peer)


def faster(factor: float, work: str, ours: float, peer_name: str, peer: float) -> Row:
    return within(1 / factor, work, ours, peer_name, peer)._replace(
        ratio=f"{figure(peer / ours)}× as fast",
        target="faster" if factor == 1 else f"{factor:g}× as fast",
    )


def under(limit: int, work: str, ours: float, peer_name: str, peer: float) -> Row:
    """Memory, with the limit in megabytes."""
    compared = f"{peer_name}: {megabytes(peer)}"
    ratio = f"{figure(ours / peer)}×"
    return Row(work, megabytes(ours), compared, ratio, f"under {limit} MB", ours < limit * MEGABYTE)


def interleave(rounds: int, *measures: Callable[[int], float]) -> list[list[float]]:
    """Each measure's samples. They take turns, and turns at going first. Round 0 warms up."""
    samples: list[list[float]] = [[] for _ in measures]
    for number in range(rounds + 1):
        for turn in range(len(measures)):
            which = (number + turn) % len(measures)
            samples[which].append(measures[which](number))
    return [series[1:] for series in samples]


def print_cells(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_headings(headings: list[str]) -> None:
    print()
    print_cells(headings)
    print("|---" * len(headings) + "|")


def hardware() -> str:
    details = Path("/proc/cpuinfo").read_text().partition("model name")[2]
    processor = details.partition("\n")[0].strip("\t :") or platform.machine()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (
        f"{processor}, {os.cpu_count()} cores, {memory / 2**30:.0f} GiB; "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}, SQLite {sqlite3.sqlite_version}; "
        f"load average {os.getloadavg()[0]:.1f} at the start."
    )
