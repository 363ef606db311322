"""People with a project each, who share lessons through the command line."""

import json
import subprocess
import time
from contextlib import closing

from support import CLI, FIXTURES, connect, rows

SAMPLE = FIXTURES / "sharing/lessons.jsonl"
TIME = "2026-03-14T09:26:53.000Z"
SIGNAL = {
    "evaluator": "pytest",
    "passed": False,
    "summary": "1 failed",
    "errors": [{"file": "app.py", "message": "ModuleNotFoundError: No module named 'yaml'"}],
}


class Teammate:
    def __init__(self, folder, store=None):
        folder.mkdir()
        self.folder = folder.resolve()
        self.store = store or self.folder / ".reflect/reflect.db"
        self.environment = [f"REFLECT_DB={store}"] if store else []

    def run(self, *words, stdin=b""):
        command = ["env", *self.environment, CLI, *words]
        return subprocess.run(command, cwd=self.folder, input=stdin, capture_output=True)

    def say(self, *words, stdin=b""):
        done = self.run(*words, stdin=stdin)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    def export(self, *options):
        return self.say("export", *options)

    def take(self, source):
        """Imports text or a file, and gives the counts that are not zero."""
        if isinstance(source, str):
            result = self.say("import", "--json", "-", stdin=source.encode())
        else:
            result = self.say("import", "--json", source)
        return {name: count for name, count in json.loads(result).items() if count}

    def sync(self, peer, *options):
        """Gives how many facts were sent, and the counts received that are not zero."""
        moved = json.loads(self.say("sync", "--json", *options))[peer]
        return moved["sent"], {name: count for name, count in moved["received"].items() if count}

    def refusal(self, *words, stdin=b""):
        done = self.run(*words, stdin=stdin)
        assert (done.returncode, done.stdout) == (1, b"")
        return done.stderr.decode()

    def connect(self):
        self.store.parent.mkdir(exist_ok=True)
        db = connect(self.store)
        db.execute("PRAGMA synchronous = OFF")
        db.execute("SELECT reflect_init(), reflect_use_project(?)", [str(self.folder)]).fetchall()
        return db

    def sql(self, statement, *parameters):
        with closing(self.connect()) as db:
            return rows(db, statement, *parameters)

    def column(self, statement, *parameters):
        return [next(iter(row.values())) for row in self.sql(statement, *parameters)]

    def write(self, identifier, text, **columns):
        columns = {"task": "a task", "critique": "", "outcome": "failure", **columns}
        columns |= {"id": identifier, "lesson": text}
        values = [json.dumps(v) if isinstance(v, list) else v for v in columns.values()]
        marks = ", ".join("?" * len(columns))
        self.sql(f"INSERT INTO lessons ({', '.join(columns)}) VALUES ({marks})", *values)

    def vote(self, identifier, helpful=True):
        self.sql("INSERT INTO votes (lesson_id, helpful) VALUES (?, ?)", identifier, helpful)

    def live(self):
        return self.column("SELECT id FROM lessons ORDER BY id")

    def recall(self, query):
        return self.column("SELECT id FROM reflect_recall(?)", query)

    def dump(self):
        self.sql(
            "INSERT INTO reflections_fts (reflections_fts, rank) VALUES ('integrity-check', 1)"
        )
        tables = self.column(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB '*_fts*'"
            " AND name NOT IN ('sqlite_sequence', 'outbox')"
        )
        with closing(self.connect()) as db:
            return {table: rows(db, f"SELECT * FROM {table}") for table in tables}


def line(kind, identifier, **fields):
    return json.dumps({"reflect": 1, "id": identifier, "kind": kind, **fields}) + "\n"


def lesson(identifier, text="Close the pool", **fields):
    defaults = {"lesson": text, "task": "a task", "outcome": "failure", "created_at": TIME}
    return line("lesson", identifier, **defaults | fields)


def vote(identifier, vote_id, **fields):
    return line(
        "vote", identifier, vote_id=vote_id, **{"helpful": True, "created_at": TIME} | fields
    )


def wording(identifier, write_id, text):
    return line("wording", identifier, write_id=write_id, lesson=text, task="t", created_at=TIME)


def superseded(identifier, successor):
    return line("superseded", identifier, by=successor)


def fact(kind, identifier, **fields):
    """A line of format 2."""
    return line(kind, identifier, reflect=2, **fields)


def wait_until(condition):
    """For work that goes on in the background."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def team(tmp_path, size):
    return [Teammate(tmp_path / f"teammate-{number}") for number in range(size)]
