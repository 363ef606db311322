"""How a shell command line is read into the tools that it runs."""

import pytest
from support import rows, value


def steps(db, command, columns="tool"):
    found = db.execute(f"SELECT {columns} FROM reflect_steps(?)", (command,))
    return [tuple(row) if len(row) > 1 else row[0] for row in found]


def programs(db, kind):
    names = [r["name"] for r in rows(db, "SELECT name FROM reflect_programs WHERE kind = ?", kind)]
    assert names
    return names


def test_every_tool_is_known_by_its_name_and_path(db):
    for name in programs(db, "tool"):
        assert steps(db, name) == steps(db, f"A=1 /usr/bin/{name}") == [name]


def test_every_wrapper_is_seen_through(db):
    for name in programs(db, "wrapper"):
        operand = "60" if name == "timeout" else ""
        assert steps(db, f"{name} {operand} pytest -q") == ["pytest"], name


def test_every_viewer_runs_nothing(db):
    for name in programs(db, "viewer"):
        assert steps(db, f"cd logs && {name} old.log | head") == [], name


@pytest.mark.parametrize(
    ("command", "tools"),
    [
        ("cargo +nightly test --color always", ["cargo test"]),
        ("timeout -s KILL 60 uv run --with x python3.12 -u -m pytest", ["pytest"]),
        ("bash -lc 'cd app && npx tsc@5 --noEmit'", ["tsc"]),
        ("source .venv/bin/activate && ruff check . ; mypy .", ["ruff check", "mypy"]),
        ("npm run test -- --watch=false", ["npm test"]),
        ("pnpm vitest run", ["vitest"]),
        ("make -j 4 -s check", ["make check"]),
        ("for i in 1 2; do pytest; done # cargo test", ["pytest"]),
        ("echo 'a && cargo test' \"; $(pytest | wc)\"", []),
        ("git --no-pager -C app log -p", []),
        ("git push", ["git"]),
        ("cargo test --help", []),
        ("reflect run -- cargo test", []),
        ("sqlite3 .reflect/reflect.db 'SELECT * FROM incidents'", []),
        ("find . -name '*.log' | xargs grep FAILED", []),
        ("cat > run.sh <<'END' && tsc\ncargo test\nit's\nEND\npytest", ["tsc", "pytest"]),
        ("cargo \\\n  test", ["cargo test"]),
        ("'unclosed \"", ['unclosed "']),
    ],
)
def test_tools(db, command, tools):
    assert steps(db, command) == tools


@pytest.mark.parametrize(
    ("command", "folder", "kept", "hides_exit_code"),
    [
        ("cargo test 2>&1", "", None, 0),
        ("cargo test 2>&1 | tail -20", "", "tail", 1),
        ("cargo test |& tee log", "", None, 1),
        ("cargo test | grep a | tail", "", "lines", 1),
        ("cargo test &>log", "", "redirected", 0),
        ("cargo test || true", "", None, 1),
        ("cargo test; echo $?", "", None, 1),
        ("cargo test &&\n echo done\n", "", None, 0),
        ("cargo test &", "", "lines", 1),
        ('cd "my app/./a" && cd ../b && cargo test', "my app/b", None, 0),
        ("(cd a && cargo test) 2>&1 | head", "a", "head", 1),
        ("(cd a); cargo test", "", None, 0),
        ("sh -c 'cd a; cargo test' | tail", "a", "tail", 1),
        ("cd /work/project/app && cargo test", "app", None, 0),
        ("cd ../project-b && cargo test", "/work/project-b", None, 0),
        ("make -C app test", "app", None, 0),
    ],
)
def test_folder_and_filter(db, command, folder, kept, hides_exit_code):
    value(db, "SELECT reflect_use_project('/work/project')")
    found = steps(db, command, "directory, filter, hides_exit_code")
    assert found == [(folder, kept, hides_exit_code)]


@pytest.mark.parametrize(
    "piece", ["(", "cd a;", "sh -c ", "x <<A\nA\n", "pytest a;", "a ", "env ", "$(", "a|"]
)
def test_a_huge_line_gives_few_small_steps(db, piece):
    found = steps(db, "tsc;" + piece * 20_000, "selection, directory")
    assert 0 < len(found) <= 16
    assert all(len(selection) + len(folder) < 20_000 for selection, folder in found)
