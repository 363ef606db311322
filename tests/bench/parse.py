"""Measures the parsers on the labelled logs of ../shared/outputs, and their speed beside grep."""

import argparse
import json
import os
import resource
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from large_logs import LARGE_LOGS, PASSES, write_log
from support import BUILD, FIXTURES, SHARED, connect, value

Record = dict[str, Any]

OTHERS = (
    "other_tools"  # many print nothing that shows a pass, so only wrong verdicts count against it
)


def read_records(name: str, folder: Path = SHARED / "outputs") -> list[Record]:
    with (folder / name).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def same_file(label: str, found: str | None) -> bool:
    a, b = label.replace("\\", "/"), (found or "").replace("\\", "/")
    return bool(b) and (a.endswith(b) or b.endswith(a))


def matches(label: Record, found: Record) -> bool:
    """A null field of the label is not judged."""
    return (
        (label["file"] is None or same_file(label["file"], found["file"]))
        and all(label[key] in (None, found[key]) for key in ("line", "code", "severity"))
        and (label["test"] or "") in (found["test"] or "")
        and (label["message_has"] or "") in found["message"]
    )


def matches_loosely(label: Record, found: Record) -> bool:
    """The labels of more.jsonl give only the place and some words."""
    return (
        (label["file"] is None or same_file(label["file"], found["file"]))
        and label["line"] in (None, found["line"])
        and any((label["message_has"] or "") in (found[key] or "") for key in ("message", "test"))
    )


def pair_off(case: Record, signal: Record) -> tuple[list[Record], list[Record]]:
    """The labels that were missed, and the diagnostics that match no label."""
    agree = matches_loosely if "command" in case else matches
    missed, extra = [], list(signal["errors"])
    for label in case["errors"]:
        found = next((error for error in extra if agree(label, error)), None)
        if found:
            extra.remove(found)
        else:
            missed.append(label)
    return missed, extra


def score(db: sqlite3.Connection, case: Record, evaluator: str, verbose: bool) -> Counter[str]:
    """Reads the log with its exit code, without it, and as `| tail -20` leaves it."""
    output, passed = case["output"], case["passed"]
    tail = "\n".join(output.rstrip("\n").split("\n")[-20:])
    readings = [(output, case.get("exit_code", int(not passed))), (output, None), (tail, None)]
    with_code, whole, last = signals = [
        json.loads(value(db, "SELECT reflect_signal(?, ?, ?)", evaluator, *reading))
        for reading in readings
    ]
    verdicts = [signal["passed"] for signal in signals]
    missed, extra = max(pair_off(case, whole), pair_off(case, with_code), key=lambda p: len(p[0]))
    if verbose and (missed or extra or verdicts != [passed] * 3):
        print(f"{case['id']} as {evaluator}: {passed} read as {verdicts}, {whole['summary']}")
        for kind, errors in (("missed", missed), ("extra", extra)):
            for error in errors:
                print(f"  {kind}: {error}")
    return Counter(
        runs=1,
        false_green=not passed and True in verdicts,
        false_red=passed and False in verdicts,
        whole=whole["passed"] == passed,
        tail=last["passed"] == passed,
        labelled=len(case["errors"]),
        matched=len(case["errors"]) - len(missed),
        extra=len(extra),
    )


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.1%})"


def measure_accuracy(db: sqlite3.Connection, verbose: bool) -> bool:
    holds = True
    for name, mode in (("cases", "named"), ("cases", "auto"), ("more", "auto"), (OTHERS, "auto")):
        folder = FIXTURES if name == OTHERS else SHARED / "outputs"
        total: Counter[str] = Counter()
        for case in read_records(f"{name}.jsonl", folder):
            total.update(score(db, case, "auto" if mode == "auto" else case["evaluator"], verbose))
        print(
            f"{name}.jsonl, {mode}: false greens {total['false_green']}, "
            f"false reds {total['false_red']}, "
            f"verdict without the exit code {share(total['whole'], total['runs'])}, "
            f"from the last 20 lines {share(total['tail'], total['runs'])}, "
            f"diagnostics found {share(total['matched'], total['labelled'])}, "
            f"others reported {total['extra']}"
        )
        holds &= not total["false_green"] + total["false_red"]
        holds &= name == OTHERS or (
            min(total["whole"], total["tail"]) >= 0.9 * total["runs"]
            and total["matched"] >= 0.97 * total["labelled"]
        )
    return holds


def measure_classification(db: sqlite3.Connection) -> bool:
    written = {row["id"] for row in db.execute("SELECT id FROM reflect_rules")}
    slugs = [
        value(db, "SELECT reflect_classify(?, ?, ?)", m["evaluator"], m["message"], m["code"])
        for m in read_records("messages.jsonl")
    ]
    classified = sum(slug is not None for slug in slugs)
    by_rule = sum(slug in written for slug in slugs)
    print(
        f"messages classified {share(classified, len(slugs))}: "
        f"by a written rule {share(by_rule, len(slugs))}, "
        f"by a slug made from the code {share(classified - by_rule, len(slugs))}"
    )
    return classified >= 0.9 * len(slugs)


def run_on(log: Path, *command: str | Path) -> tuple[float, bytes]:
    """The least CPU time of five runs, and the output."""
    seconds, output = [], b""
    for _ in range(5):
        with log.open("rb") as source:
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            output = subprocess.run(command, stdin=source, capture_output=True, check=True).stdout
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(seconds), output


def measure_speed(log: Path) -> None:
    for name, filling, shape in LARGE_LOGS:
        write_log(log, shape)
        grep, _ = run_on(log, "grep", "-cE", "FAILED|panicked|error")
        ours, report = run_on(log, BUILD / "drivers" / "log_pieces", "auto", "65536")
        errors = [error for error in json.loads(report)["errors"] if error["severity"] == "error"]
        if [error["test"][-4:] for error in errors] != ["last"]:
            raise RuntimeError(f"the failure at the end was not reported: {errors!r}")
        print(
            f"50 MB of {name} {filling}: {ours * 1000:.0f} ms of CPU, "
            f"grep {grep * 1000:.0f} ms, ratio {ours / grep:.2f}"
        )


def measure_memory() -> None:
    start, line, end = PASSES["cargo_test"]
    megabyte = "".join(line.format(i) for i in range(20_000)).encode()
    command = [str(BUILD / "drivers" / "log_pieces"), "auto", "65536"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        assert reader.stdin and reader.stdout
        reader.stdin.writelines([start.encode(), *[megabyte] * (10**9 // len(megabyte))])
        reader.stdin.write(end.encode())
        reader.stdin.close()
        errors = json.loads(reader.stdout.read())["errors"]
        peak = os.wait4(reader.pid, 0)[2].ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    # A child's peak starts from that of the process that forked it, so this is an upper bound.
    print(f"1 GB log: at most {peak:.0f} MB of memory, {len(errors)} failure found at its end")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verbose", action="store_true", help="list each disagreement")
    parser.add_argument("--no-speed", action="store_true", help="skip the large logs")
    options = parser.parse_args()
    db = connect()
    holds = measure_accuracy(db, options.verbose)
    holds &= measure_classification(db)
    if not options.no_speed:
        with tempfile.TemporaryDirectory() as folder:
            measure_speed(Path(folder) / "log")
        measure_memory()
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
