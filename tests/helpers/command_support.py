"""Runs the commands for people, through pipes or a terminal, and fills a store for them."""

import fcntl
import json
import os
import pty
import re
import struct
import subprocess
import termios
import unicodedata
from contextlib import closing
from datetime import UTC, datetime, timedelta

from support import CLI, connect

MISMATCH = "src/cart.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'."
UNKNOWN_NAME = "src/api.ts(9,1): error TS2304: Cannot find name 'fetchUser'."
MAYBE_NULL = "src/cart.ts(20,5): error TS2531: Object is possibly 'null'."
GOOD_LESSON = "Convert form fields with Number() before adding them"
BAD_LESSON = "Silence null warnings with an exclamation mark"


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.store = folder / ".reflect/reflect.db"

    def run(self, *words, stdin=b"", status=0):
        done = subprocess.run([CLI, *words], cwd=self.folder, input=stdin, capture_output=True)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == status, done.stderr
        return done

    def json(self, *words, **options):
        return json.loads(self.run(*words, "--json", **options).stdout)

    def add(self, lesson, *options):
        return self.json("add", lesson, *options)["reflection_id"]

    def connect(self):
        self.store.parent.mkdir(exist_ok=True)
        db = connect(self.store)
        db.execute("SELECT reflect_init()")
        return closing(db)

    def start_in_terminal(self, *words, width=80, stdin=None, **environment):
        """The process, and the descriptor that reads what its terminal shows."""
        ours, theirs = pty.openpty()
        fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
        process = subprocess.Popen(
            [CLI, *words],
            cwd=self.folder,
            stdin=stdin or theirs,
            stdout=theirs,
            stderr=theirs,
            env=os.environ | {"TERM": "xterm", "NO_COLOR": ""} | environment,
        )
        os.close(theirs)
        return process, ours

    def in_terminal(self, *words, status=0, **options):
        process, terminal = self.start_in_terminal(*words, **options)
        shown = read_to_end(terminal)
        assert process.wait() == status, shown
        return shown


def read_to_end(terminal):
    shown = b""
    try:
        while piece := os.read(terminal, 65536):
            shown += piece
    except OSError:  # Linux says so when the other end has closed
        pass
    os.close(terminal)
    return shown.decode().replace("\r\n", "\n")


def visible(shown):
    """What is left on the screen: no colours, and no progress line."""
    return re.sub(r"\r[^\r\n]*\x1b\[K|\x1b\[\d+m", "", shown)


def columns(line):
    return sum(
        0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in line
    )


def ago(days, minutes=0):
    return (datetime.now(UTC) - timedelta(days=days) + timedelta(minutes=minutes)).isoformat()


def incident(db, error, days_ago, failing_runs, is_fixed=True):
    """Runs of tsc, ten minutes apart."""
    for run in range(failing_runs + is_fixed):
        fails = run < failing_runs
        db.execute(
            "INSERT INTO runs (command, output, exit_code, created_at) VALUES ('tsc', ?, ?, ?)",
            (error + "\n" if fails else "", 2 * fails, ago(days_ago, 10 * run)),
        )


def learn(db, lesson_id, lesson, error, days_ago, tags="[]"):
    db.execute(
        "INSERT INTO lessons (id, task, critique, lesson, outcome, tags, signals, created_at)"
        " VALUES (?, 'total the cart', 'the types were wrong', ?, 'success', ?,"
        " json_array(reflect_signal('tsc', ?, 2)), ?)",
        (lesson_id, lesson, tags, error, ago(days_ago, 60)),
    )


def fill(db):
    """A lesson that worked, one that did not, and an error that never got one."""
    incident(db, MISMATCH, 30, failing_runs=3)
    incident(db, MISMATCH, 20, failing_runs=2)
    learn(db, "good-lesson", GOOD_LESSON, MISMATCH, 20, tags='["typescript", "forms"]')
    incident(db, MAYBE_NULL, 16, failing_runs=1)
    learn(db, "bad-lesson", BAD_LESSON, MAYBE_NULL, 16, tags='["typescript"]')
    incident(db, MAYBE_NULL, 10, failing_runs=5)
    incident(db, UNKNOWN_NAME, 5, failing_runs=2)
    incident(db, MISMATCH, 4, failing_runs=1)
    incident(db, UNKNOWN_NAME, 3, failing_runs=5)
    incident(db, UNKNOWN_NAME, 1, failing_runs=1, is_fixed=False)
    db.execute("INSERT INTO votes (lesson_id, helpful) VALUES ('good-lesson', 1)")


def fill_with_many(db, count):
    """Straight into the table, since storing each with its search for duplicates takes long."""
    db.execute(
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
        " INSERT INTO reflections"
        " (id, task_description, critique, lesson, outcome, created_at, wording_key, draft)"
        " SELECT reflect_uuid7(), 'a task', '', 'Lesson n' || i || 'x', 'success', ?, i, '' FROM n",
        (count, ago(1)),
    )
