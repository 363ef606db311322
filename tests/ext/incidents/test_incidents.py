"""Incidents and automatic votes, through the view `runs`."""

import sqlite3

import pytest
from hook_payloads import log
from support import learn, rows, value

CARGO_FAILS = log("cargo_test/failures")
CARGO_PASSES = log("cargo_test/passing")
CARGO_BREAKS = log("cargo_test/compile-error")
PYTEST_FAILS = log("pytest/default")
PYTEST_PASSES = log("pytest/passing")
BUILT = "    Finished `dev` profile [unoptimized + debuginfo] target(s) in 0.10s\n"


def run(db, command, output, exit_code, **more):
    columns = {"command": command, "output": output, "exit_code": exit_code, **more}
    marks = ", ".join("?" * len(columns))
    db.execute(f"INSERT INTO runs ({', '.join(columns)}) VALUES ({marks})", list(columns.values()))


def unknown_names(*names, file="src/a.ts"):
    return "".join(f"{file}(1,1): error TS2304: Cannot find name '{name}'.\n" for name in names)


def tsc(db, *names, **more):
    run(db, "tsc", unknown_names(*names), 2 if names else 0, **more)


def write_lesson(db, *names, lesson="Import what you use", **more):
    db.execute(
        "INSERT INTO lessons (task, critique, lesson, outcome, signals, created_at)"
        " VALUES ('a task', '', ?, 'failure', reflect_signal('tsc', ?, 2), ?)",
        (lesson, unknown_names(*names), more.get("created_at")),
    )


def votes(db):
    return [row[0] for row in db.execute("SELECT helpful FROM votes WHERE source = 'automatic'")]


def count(db, what):
    return value(db, f"SELECT count(*) FROM {what}")


def cargo_failure(file, test):
    return (
        f"running 1 test\ntest {test} ... FAILED\n\nfailures:\n\n---- {test} stdout ----\n"
        f"thread '{test}' panicked at {file}:3:5:\nthe case called {test} went wrong\n\n"
        f"failures:\n    {test}\n\ntest result: FAILED. 0 passed; 1 failed; 0 ignored\n"
    )


UNIT = cargo_failure("src/lib.rs", "tests::unit")
UNIT_TAIL = UNIT[UNIT.rindex("failures:") :]
OTHER_UNIT = cargo_failure("src/other.rs", "other::unit")
OUTER = cargo_failure("tests/outer.rs", "outer")
IN_API = cargo_failure("api/src/lib.rs", "tests::unit")
NO_TESTS = log("cargo_test/no-tests")
NAME = unknown_names("alpha")
OTHER_NAME = unknown_names("beta")
CHECKS_CONFIG = "sh -c 'test -f config || { echo no config; exit 1; }'"

# The failing run, the next run, and whether that closes the first error.
CLOSINGS = [
    ("cargo test 2>&1 | tail -20", UNIT, "cd app && cargo test", CARGO_PASSES, 0, True),
    ("cargo test", UNIT, "cargo test 2>&1 | tail -20", CARGO_PASSES, 0, True),
    ("cargo test", UNIT, "cargo test", CARGO_PASSES, None, True),
    ("cargo test", UNIT, "cargo test", "bash: cargo: gone", None, False),
    ("cargo test", UNIT, "cargo test | head", CARGO_PASSES, 0, False),
    ("cargo test", UNIT, "cargo test | grep ok", CARGO_PASSES, 0, False),
    ("cargo test", UNIT, "cargo test >log 2>&1 || true", "", 0, False),
    ("cargo test", UNIT, "cargo test >log 2>&1; tail log", CARGO_PASSES, 0, True),
    ("cargo test", UNIT, "cat old.log", CARGO_PASSES, 0, False),
    ("cargo test", UNIT, "pytest", PYTEST_PASSES, 0, False),
    ("cargo test", UNIT, "cargo build", BUILT, 0, False),
    ("cargo test", UNIT, "cargo test --no-run", BUILT, 0, False),
    ("cargo test", UNIT, "cargo test", NO_TESTS, 0, False),
    ("cargo test", UNIT, "cargo test unit", CARGO_PASSES, 0, True),
    ("cargo test", UNIT, "cargo test other", CARGO_PASSES, 0, False),
    ("cargo test", UNIT, "cargo test -p other", CARGO_PASSES, 0, False),
    ("cargo test -p a unit", UNIT, "cargo test", CARGO_PASSES, 0, True),
    ("cargo test --features a", UNIT, "cargo test", CARGO_PASSES, 0, False),
    ("cargo test", UNIT, "cargo test", CARGO_BREAKS, 101, False),
    ("cargo test", UNIT, "cargo test", CARGO_PASSES, 130, False),
    ("cargo test", UNIT, "timeout 9 cargo test", OTHER_UNIT, 124, False),
    ("cargo test", UNIT, "cargo test", OTHER_UNIT, 101, True),
    ("cargo test", UNIT, "cargo test | tail", OTHER_UNIT, 0, False),
    ("cargo test", UNIT, "cargo test", OUTER, 101, True),
    ("cargo test | tail -3", UNIT_TAIL, "cargo test", UNIT, 101, False),
    ("cargo test | tail -3", UNIT_TAIL, "cargo test", CARGO_PASSES, 0, True),
    ("cargo test", OUTER, "cargo test", UNIT, 101, False),
    ("cargo test", OUTER, "cargo test --no-fail-fast", UNIT, 101, True),
    ("cargo test", CARGO_BREAKS, "cargo test other", UNIT, 101, True),
    ("cargo build", CARGO_BREAKS, "cargo test", CARGO_PASSES, 0, True),
    ("cargo build", CARGO_BREAKS, "cargo build", BUILT, 0, True),
    ("cargo clippy", log("cargo_test/clippy-deny"), "cargo test", CARGO_PASSES, 0, False),
    ("make lint", log("cargo_test/clippy-deny"), "cargo test", CARGO_PASSES, 0, False),
    ("make test", UNIT, "cargo test", CARGO_PASSES, 0, True),
    ("make test", UNIT, "make test", "", 0, True),
    ("make test", UNIT, "make clean", "", 0, False),
    ("cargo test", UNIT, "make test", CARGO_PASSES, 0, True),
    ("cargo test", UNIT, "make test", PYTEST_PASSES, 0, False),
    ("cd a && cargo test", UNIT, "cargo test", CARGO_PASSES, 0, True),
    ("cd a && cargo test", UNIT, "cd b && cargo test", CARGO_PASSES, 0, False),
    ("cargo test", IN_API, "cd api && cargo test", CARGO_PASSES, 0, True),
    ("cargo test", IN_API, "cd web && cargo test", CARGO_PASSES, 0, False),
    ("cargo test", UNIT, "cd /elsewhere && cargo test", CARGO_PASSES, 0, False),
    ("ruff check && pytest", PYTEST_FAILS, "python -m pytest --tb short", PYTEST_PASSES, 0, True),
    ("pytest", PYTEST_FAILS, "py.test --cov app 2>&1 | head -50", PYTEST_PASSES, 0, True),
    ("pytest", PYTEST_FAILS, "pytest | head -2", "collected 9 items\n....", 0, False),
    ("pytest", PYTEST_FAILS, "cd $PWD && conda run -n app pytest", PYTEST_PASSES, 0, True),
    ("pytest", PYTEST_FAILS, "export API_TOKEN=k3Yq9Zx81Lm0; pytest", PYTEST_PASSES, 0, True),
    ("pytest", PYTEST_FAILS, "cd .claude/worktrees/a && pytest", PYTEST_PASSES, 0, False),
    ("cd .worktrees/a && pytest", PYTEST_FAILS, "pytest", PYTEST_PASSES, 0, False),
    ("cd .worktrees/a && pytest", PYTEST_FAILS, "cd .worktrees/a; pytest", PYTEST_PASSES, 0, True),
    (CHECKS_CONFIG, "no config", CHECKS_CONFIG, "", 0, True),
    (CHECKS_CONFIG, "no config", "echo done; exit 0", "done", 0, False),
    ("pytest", PYTEST_FAILS, "pytest ./test_ledger.py", PYTEST_PASSES, 0, True),
    ("pytest", PYTEST_FAILS, "pytest test_ledger.py::test_bare", PYTEST_PASSES, 0, True),
    ("pytest", PYTEST_FAILS, "pytest test_ledger.py::test_bar", PYTEST_PASSES, 0, False),
    ("pytest", PYTEST_FAILS, "pytest test_other.py", PYTEST_PASSES, 0, False),
    ("pytest", PYTEST_FAILS, "pytest -k bare", PYTEST_PASSES, 0, True),
    ("pytest", PYTEST_FAILS, "pytest -k 'not bare'", PYTEST_PASSES, 0, False),
    ("pytest", PYTEST_FAILS, "pytest", log("pytest/collection"), 2, False),
    ("pytest", log("pytest/collection"), "pytest", PYTEST_FAILS, 1, True),
    ("pytest", log("pytest/collection"), "pytest", "pytest: command not found", 127, False),
    ("tsc", NAME, "npx tsc --noEmit | head", "", 0, True),
    ("tsc", NAME, "tsc", OTHER_NAME, 2, True),
    ("tsc", NAME, "tsc", OTHER_NAME + "... [900 characters truncated] ...\n", 2, False),
    ("tsc", NAME, "tsc", unknown_names(*(f"b{i}x" for i in range(10_001)), "alpha"), 2, False),
    ("tsc", NAME, "tsc", "b.ts(1,1): error TS1005: ';' expected.\n", 2, False),
    ("tsc", NAME, "tsc -p other", "", 0, False),
    ("tsc", NAME + unknown_names("alpha", file="b.ts"), "tsc src/a.ts", "", 0, False),
    ("npm run types", NAME, "npm run types", "\n> app@1 types\n> tsc\n", None, False),
    ("./deploy prod", "the disk said no", "./deploy prod", "done", 0, True),
    ("./deploy prod", "the disk said no", "./deploy", "done", 0, False),
]


@pytest.mark.parametrize(
    "case", CLOSINGS, ids=lambda case: f"{case[0]} then {case[2]} {case[4]} {case[5]}"
)
def test_a_run_closes_only_what_it_could_have_shown(store, case):
    first, failure, second, output, exit_code, closes = case
    run(store, first, failure, 1)
    run(store, second, output, exit_code)
    assert value(store, "SELECT closed_at NOTNULL FROM incidents WHERE id = 1") == closes


def test_any_command_that_showed_the_error_may_close_it(store):
    run(store, "cargo test", CARGO_BREAKS, 101)
    run(store, "cargo build", CARGO_BREAKS, 101)
    run(store, "cargo build", BUILT, 0)
    assert count(store, "incidents WHERE closed_at ISNULL") == count(store, "sightings") == 0


@pytest.mark.parametrize(
    ("command", "output", "exit_code"),
    [
        ("cat old.log", CARGO_FAILS, 0),
        ("cat old.log; rm old.log", CARGO_FAILS, 0),
        ("cat old.log && cargo test", CARGO_FAILS + CARGO_PASSES, 0),
        ("while read line; do echo $line; done <old.log", CARGO_FAILS, 0),
        ("git stash show -p", CARGO_FAILS, 0),
        ("pytest", PYTEST_FAILS + "!!!!!! KeyboardInterrupt !!!!!!\n1 failed in 0.1s\n", 2),
        ("./app.py", 'Traceback (most recent call last):\n  File "a"\nKeyboardInterrupt\n', None),
        ("cargo test", CARGO_FAILS, -2),
        ("grep -c a b", "0", 1),
        ("./is-ready", "", 1),
        ("make && grep a b", "built", 1),
        ("cargo test", CARGO_FAILS, 130),
        ("cargo build", log("cargo_test/build-warnings"), 0),
    ],
    ids=lambda part: str(part)[:24],
)
def test_what_opens_no_incident(store, command, output, exit_code):
    run(store, command, output, exit_code)
    assert (count(store, "runs"), count(store, "incidents")) == (1, 0)


def test_a_crash_is_not_taken_for_the_answer_of_a_filter(store):
    run(store, "set -o pipefail; ./app | sed -n 1,8p", "it fell over", 134)
    assert count(store, "incidents") == 1


@pytest.mark.parametrize(("reruns", "expected"), [(0, [1]), (1, [1]), (2, []), (3, [0]), (9, [0])])
def test_only_speed_is_evidence(store, reruns, expected):
    write_lesson(store, "alpha")
    for _ in range(1 + reruns):
        tsc(store, "alpha")
        run(store, "tsc -p other", "", 0)
        tsc(store, "alpha", interrupted=1)
    tsc(store)
    assert votes(store) == expected


@pytest.mark.parametrize(("reruns", "expected"), [(1, [1]), (2, []), (3, [0]), (5, [0])])
def test_a_run_that_the_agent_passes_on_counts_once(store, reruns, expected):
    write_lesson(store, "alpha")
    for _ in range(1 + reruns):
        tsc(store, "alpha", conversation="one")
        run(store, None, NAME, 2)
    tsc(store)
    assert (votes(store), value(store, "SELECT run_count FROM incidents")) == (expected, 1 + reruns)


@pytest.mark.parametrize("folder", ["~/app", "$HOME/app", '"$(git rev-parse --show-toplevel)"'])
def test_the_checkout_is_known_by_its_other_names(store, private_home, folder):
    value(store, "SELECT reflect_use_project(?)", str(private_home / "app"))
    run(store, f"cd {folder}/web && tsc", NAME, 2)
    assert value(store, "SELECT directory FROM runs") == "web"


def test_only_the_first_of_three_lessons_is_voted_on(store):
    for lesson in ("Import it", "Check the spelling", "Declare a global", "Install its types"):
        write_lesson(store, "alpha", lesson=lesson)
    tsc(store, "alpha")
    tsc(store)
    shown = [row[0] for row in store.execute("SELECT lesson_id FROM showings ORDER BY id")]
    assert len(shown) == 3
    assert rows(store, "SELECT lesson_id FROM votes") == [{"lesson_id": shown[0]}]


def test_a_lesson_for_ten_errors_is_shown_and_voted_on_once(store):
    names = [f"name_{letter}" for letter in "abcdefghij"]
    write_lesson(store, *names)
    for fixed in range(len(names) + 1):
        tsc(store, *names[fixed:], conversation="one")
    assert (votes(store), count(store, "showings")) == ([1], 1)
    assert count(store, "(SELECT DISTINCT event FROM pattern_occurrences)") == 2


def test_a_lesson_gets_no_vote_from_its_own_incident(store):
    tsc(store, "alpha")
    write_lesson(store, "alpha")
    tsc(store, "alpha")
    tsc(store)
    assert (votes(store), count(store, "showings")) == ([], 1)
    assert value(store, "SELECT occurrences FROM patterns") == 1


def test_a_lesson_may_be_forgotten_before_its_vote(store):
    write_lesson(store, "alpha")
    tsc(store, "alpha")
    store.execute("DELETE FROM lessons")
    tsc(store)
    assert (votes(store), count(store, "incidents WHERE closed_at NOTNULL")) == ([], 1)


def test_an_old_log_keeps_its_date_and_sees_no_later_lesson(store):
    write_lesson(store, "alpha", created_at="2024-06-01")
    tsc(store, "alpha", created_at="2024-03-01T10:00:00+01:00")
    tsc(store, created_at="2024-02-01")
    assert rows(store, "SELECT opened_at, closed_at FROM incidents") == [
        {"opened_at": "2024-03-01T09:00:00.000Z", "closed_at": None}
    ]
    assert count(store, "showings") == 0


def test_incidents_belong_to_a_checkout(store):
    for checkout, names in (("/a", ["alpha"]), ("/b", ["alpha"]), ("/b", [])):
        value(store, "SELECT reflect_use_project('/a', ?)", checkout)
        tsc(store, *names)
    assert rows(store, "SELECT checkout, closed_at ISNULL AS open FROM incidents") == [
        {"checkout": "/a", "open": 1},
        {"checkout": "/b", "open": 0},
    ]


def test_a_key_counts_once_in_a_conversation(store):
    for conversation in ("one", "one", "two"):
        tsc(store, "alpha", key="call_1", conversation=conversation)
    assert value(store, "SELECT run_count FROM incidents") == count(store, "runs") == 2


def test_a_report_and_a_log_without_a_command_count_alike(store):
    report = value(store, "SELECT reflect_report('auto', ?, 101)", UNIT)
    run(store, "cargo test", None, 101, report=report)
    run(store, None, UNIT, None, evaluator="cargo_test")
    run(store, None, PYTEST_PASSES, 0)
    assert count(store, "incidents WHERE run_count = 2 AND closed_at ISNULL") == 1
    run(store, None, CARGO_PASSES, 0)
    assert count(store, "incidents WHERE closed_at ISNULL") == 0


def test_no_output_and_no_secret_is_stored(store):
    secret = "ghp_" + "a1B2" * 9
    command = f"./deploy --token {secret}"
    run(store, command, "private chatter\n" + unknown_names(secret), 1, key=secret)
    dump = "\n".join(str(rows(store, f"SELECT * FROM {table}")) for table in TABLES)
    assert "deploy" in dump
    assert secret not in dump
    assert "private chatter" not in dump
    run(store, command, "", 0)
    assert count(store, "incidents WHERE closed_at ISNULL") == 0


@pytest.mark.parametrize(
    ("command", "directory"),
    [
        ("./call Authorization: Bearer {}", ""),
        ("cd 'postgres://admin:{}@host/app' && tsc", ""),
        ("tsc", "postgres://admin:{}@host/app"),
    ],
)
def test_a_secret_is_found_before_the_line_is_cut_up(store, command, directory):
    secret = "kx7Qm2v9Qbb7Qzt4wq7Qp0rrd"
    for output, status in ((NAME, 2), ("", 0)):
        run(store, command.format(secret), output, status, directory=directory.format(secret))
        assert secret not in str([rows(store, f"SELECT * FROM {table}") for table in TABLES])
    assert count(store, "incidents WHERE closed_at NOTNULL") == 1


TABLES = ("runs", "incidents", "sightings")


@pytest.mark.parametrize(
    ("columns", "named"),
    [
        ({"exit_code": "one"}, "exit_code"),
        ({"created_at": "yesterday"}, "created_at"),
        ({"output": None}, "output"),
        ({"report": "{"}, "report"),
        ({"report": "[]"}, "reflect_report"),
    ],
)
def test_a_bad_run_is_refused_whole(store, columns, named):
    with pytest.raises(sqlite3.Error, match=named):
        run(store, **{"command": "tsc", "output": NAME, "exit_code": 2, **columns})
    assert count(store, "runs") == count(store, "incidents") == 0


@pytest.mark.parametrize(("name", "shown"), [("lint", 1), ("lint:fix", 0)])
def test_a_lesson_that_format_1_tied_to_a_stretch_of_the_log_still_comes(store, name, shown):
    old = {"message": "$ bun run lint\nerror: Script not found lint", "fingerprint": "0" * 16}
    learn(store, "Run it from the root", signals=[{"evaluator": "generic", "errors": [old]}])
    run(store, "./check", f"error: Script not found {name}\n", 1)
    assert count(store, "showings") == shown
