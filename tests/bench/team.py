"""A fleet of stores on a real PostgreSQL server: see docs/sharing.md. Fails on a missed target."""

import argparse
import hashlib
import json
import os
import random
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from postgres import Postgres
from support import CLI

WORDS = [f"{start}{end}" for start in ("con", "par", "re", "un", "de") for end in range(1000)]
FACTS_PER_LESSON = 10
WORKERS = os.cpu_count() or 1


def lesson_id(number: int) -> str:
    return f"019cebad-7a00-7000-8000-{number:012x}"


def make_fact(number: int, per_lesson: int = FACTS_PER_LESSON) -> str:
    """A line as an export spells it. All but lessons are about any earlier lesson."""
    generator = random.Random(number)

    def words(count: int) -> str:
        return " ".join(generator.choices(WORDS, k=count))

    when = {"created_at": f"2026-03-14T09:26:{number % 60:02}.{number % 997:03}Z"}
    about = generator.randrange(0, number + 1, per_lesson)
    fields: dict[str, object]
    if number % per_lesson == 0:
        version, about = 1, number
        fields = {"kind": "lesson", "lesson": words(20), "task": words(10), "critique": words(18)}
        fields |= {"outcome": "failure", "tags": [words(1)], "pattern_id": None, **when}
    elif number % 50 == 1:
        version, fields = 2, {"kind": "edit", **when, "field": "task", "value": words(10)}
    elif number % 50 == 2:
        version = 2
        fields = {"kind": "cue", **when, "cue": "files", "value": f"{number}/*", "is_set": True}
    elif number % 500 == 3:
        version, about, fields = 2, number - 3, {"kind": "retired"}
    else:
        version, fields = 1, {"kind": "vote", **when, "vote_id": f"{number:032x}"}
        fields |= {"helpful": number % 7 > 0, "source": "explicit", "weight": 1}
    fact = {"reflect": version, "id": lesson_id(about), **fields}
    return json.dumps(fact, separators=(",", ":")) + "\n"


class Store:
    def __init__(self, folder: Path, project: str) -> None:
        self.folder = folder
        folder.mkdir()
        (folder / "reflect.toml").write_text(f'[share]\nname = "{project}"\n')

    def start(self, *words: str, server: Postgres | None = None) -> subprocess.Popen[str]:
        environment = {"HOME": str(self.folder.parent), "CLAUDE_PROJECT_DIR": str(self.folder)}
        return subprocess.Popen(
            [CLI, *words],
            env=environment | ({"REFLECT_REMOTE": server.url()} if server else {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(self, *words: str, text: str = "", server: Postgres | None = None) -> str:
        process = self.start(*words, server=server)
        output, errors = process.communicate(text)
        if process.returncode:
            raise RuntimeError(f"reflect {words[0]}: {errors}")
        return output

    def write(self, lines: Iterable[str]) -> None:
        self.run("import", "-", text="".join(lines))

    def sync(self, server: Postgres) -> dict[str, dict[str, object]]:
        return dict(json.loads(self.run("sync", "--json", server=server)))


def in_parallel(work: Callable[[Store], object], stores: list[Store]) -> list[object]:
    with ThreadPoolExecutor(WORKERS) as pool:
        return list(pool.map(work, stores))


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.monotonic()
    work(*arguments)
    return time.monotonic() - started


def log_size(server: Postgres) -> int:
    return int(server.sql("SELECT count(*) FROM reflect_facts WHERE project = 'fleet'"))


def interrupt_push(server: Postgres, store: Store, fault: Callable[[int], None]) -> None:
    """Holds the table, so that `fault` meets the sync, whose id it gets, in its transaction."""
    command = [f"{server.programs}/psql", "-XAtq", "-d", server.url()]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as holder:
        assert holder.stdin and holder.stdout
        print("BEGIN; LOCK reflect_facts IN SHARE MODE; SELECT 1;", file=holder.stdin, flush=True)
        holder.stdout.readline()
        process = store.start("sync", server=server)
        while process.poll() is None:
            if server.sql("SELECT 1 FROM pg_locks WHERE NOT granted"):
                fault(process.pid)
                break
    process.communicate()
    if not process.returncode:
        sys.exit("a sync was to be interrupted, but succeeded")


def kill_while_merging(server: Postgres, store: Store) -> None:
    """Its push is committed by then, and its place in the log is not yet saved."""
    log = store.folder / ".reflect/reflect.db-wal"
    process = store.start("sync", server=server)
    while process.poll() is None and not (log.exists() and log.stat().st_size):
        time.sleep(0.001)
    process.kill()
    process.communicate()
    if not process.returncode:
        sys.exit("a sync was to be killed, but had ended")


def converge(folder: Path, store_count: int, total: int) -> bool:
    facts = [make_fact(number) for number in range(total)]
    stores = [Store(folder / f"store-{number}", "fleet") for number in range(store_count)]
    shares = {
        store: facts[place * total // store_count : (place + 1) * total // store_count]
        for place, store in enumerate(stores)
    }
    in_parallel(lambda store: store.write(shares[store]), stores)
    first, second, cut_off, last = (
        stores[: store_count // 4],
        stores[store_count // 4 : store_count // 2],
        stores[store_count // 2 : store_count // 2 + 2],
        stores[store_count // 2 + 2 :],
    )
    with Postgres(durable=True) as primary, Postgres(primary, durable=True) as replica:
        in_parallel(lambda store: store.sync(primary), first)
        interrupt_push(primary, second[0], lambda client: os.killpg(client, signal.SIGKILL))
        kill_while_merging(primary, second[1])
        acknowledged = log_size(primary)
        interrupt_push(primary, second[0], lambda _: primary.crash())
        primary.start()
        survives = log_size(primary) == acknowledged
        print(f"Killed two clients, and the server: it kept {log_size(primary)} of {acknowledged}")
        in_parallel(lambda store: store.sync(primary), second)

        replica.crash()
        in_parallel(lambda store: store.sync(primary), cut_off)
        acknowledged = log_size(primary)
        primary.crash()
        replica.start()
        replica.promote()
        print(f"Promoted a replica that lacks {acknowledged - log_size(replica)} of {acknowledged}")
        in_parallel(lambda store: store.sync(replica), last + cut_off + second + first)

        def finish(store: Store) -> str:
            store.sync(replica)
            export = store.run("export")
            shutil.rmtree(store.folder)
            return hashlib.sha256(export.encode()).hexdigest()

        print(f"Every store has pushed again: the log has {log_size(replica)} facts")
        digests = in_parallel(finish, stores)
    whole = digests.count(hashlib.sha256("".join(sorted(facts)).encode()).hexdigest())
    print(f"{whole} of {store_count} stores export exactly the {total} facts that were written")
    return survives and whole == store_count


def compare(label: str, times: dict[str, list[float]]) -> bool:
    (name, base), (other_name, other) = ((key, statistics.median(times[key])) for key in times)
    print(
        f"{label}: {base * 1000:.0f} ms {name}, {other * 1000:.0f} ms {other_name};"
        f" {other / base:.2f} times (target: under 2)"
    )
    return other < 2 * base


def one_fact(folder: Path, server: Postgres, total: int) -> bool:
    """One store's sync that sends a vote, and another's that receives it."""
    pairs = {}
    for size in (total // 100, total):
        sender, receiver = (Store(folder / f"{name}-{size}", f"of {size}") for name in "ab")
        sender.write(make_fact(number) for number in range(size))
        sender.sync(server)
        receiver.sync(server)
        pairs[f"at {size}"] = sender, receiver
    times: dict[str, list[float]] = {name: [] for name in pairs}
    for number in range(21):
        for name, pair in pairs.items():
            pair[0].run("rate", lesson_id((number % 2 + 1) * FACTS_PER_LESSON), "helpful")
            started = time.monotonic()
            sent, received = (store.sync(server)["server"] for store in pair)
            times[name].append(time.monotonic() - started)
            assert sent["sent"] == 1 and '"votes": 1,' in json.dumps(received)
    return compare("One fact, sent and received", times)


def new_runner(folder: Path, server: Postgres, count: int) -> bool:
    file = folder / "lessons.jsonl"
    file.write_text("".join(make_fact(number, per_lesson=1) for number in range(count)))
    times: dict[str, list[float]] = {"from a file": [], "from the server": []}
    for number in range(5):
        reader, runner = (Store(folder / f"{name}-{number}", "lessons") for name in ("file", "new"))
        times["from a file"].append(seconds(reader.run, "import", str(file)))
        if number == 0:
            reader.sync(server)
        times["from the server"].append(seconds(runner.sync, server))
        assert runner.run("export") == file.read_text()
    return compare(f"{count} lessons into an empty store", times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stores", type=int, default=200, help="8 or more; 0 leaves the fleet out")
    parser.add_argument("--facts", type=int, default=100_000, help="3000 or more")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        with Postgres(durable=True) as server:
            print("PostgreSQL", server.sql("SHOW server_version"))
            results = [
                one_fact(Path(name), server, options.facts),
                new_runner(Path(name), server, options.facts // 10),
            ]
        if options.stores:
            results.append(converge(Path(name), options.stores, options.facts))
    sys.exit(0 if all(results) else "a target was missed")


if __name__ == "__main__":
    main()
