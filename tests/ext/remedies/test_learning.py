"""What `INSERT INTO runs` learns as a remedy, and what it must not."""

import pytest
from hook_payloads import log
from support import rows, value

NO_TURBO = "sh: 1: turbo: not found\n"
NO_YAML = (
    'Traceback (most recent call last):\n  File "app.py", line 1, in <module>\n    import yaml\n'
    "ModuleNotFoundError: No module named 'yaml'\n"
)
NO_TOML = NO_YAML.replace("yaml", "toml")
NO_MANIFEST = "error: could not find `Cargo.toml` in `/work` or any parent directory\n"
NO_URL = "Error: the variable DATABASE_URL is not set\n"
WRONG_FLAG = "unknown flag: --stat\n"
NO_MATCH = "zsh: no matches found: --include=*.go\n"
TESTS_FAIL = log("pytest/default")
TESTS_PASS = log("pytest/passing")
UNUSED = "app.py:1:8: F401 [*] `os` imported but unused\nFound 1 error.\n"
UNFORMATTED = "Would reformat: app.py\n1 file would be reformatted\n"
NO_HOST = "fatal: unable to access 'https://example.com/a/': Could not resolve host: example.com\n"
REJECTED = " ! [rejected]  main -> main (fetch first)\n"
IGNORED = (
    "The following paths are ignored by one of your .gitignore files:\ndist\n"
    "hint: Use -f if you really want to add them.\n"
)
UNKNOWN_NAME = "a.ts(1,1): error TS2304: Cannot find name 'port'.\n"


def play(db, *runs, conversation="first"):
    """A run is a command that passes, or a command with its output and perhaps an exit code."""
    for run in runs:
        command, output, code = (run, "", 0) if isinstance(run, str) else (*run, 1)[:3]
        db.execute(
            "INSERT INTO runs (command, output, exit_code, conversation) VALUES (?, ?, ?, ?)",
            (command, output, code, conversation),
        )


def fixes(db):
    return [row["fix"] for row in rows(db, "SELECT fix FROM remedies ORDER BY fix")]


def known(db, output):
    sql = "SELECT fix FROM reflect_known_remedies(reflect_report('auto', ?, 1))"
    return [row["fix"] for row in rows(db, sql, output)]


def counts(db):
    return tuple(db.execute("SELECT times_worked, times_failed FROM remedies").fetchone())


REMEDIES = {
    "another program": (
        [("python app.py", "bash: python: command not found", 127), "python3 app.py"],
        "python3 app.py",
    ),
    "a launcher": ([("python app.py", NO_YAML), "uv run python app.py"], "uv run python app.py"),
    "no launcher": (
        [("proxy make test", "error: unrecognized subcommand 'make'", 2), "make test"],
        "make test",
    ),
    "another flag": (
        [("gh pr diff 8 --stat", WRONG_FLAG), "gh pr diff 8 --name-only"],
        "gh pr diff 8 --name-only",
    ),
    "a viewer's flag": (
        [("cat -A a.txt", "cat: illegal option -- A"), "cat -v a.txt"],
        "cat -v a.txt",
    ),
    "a viewer's value": (
        [
            ("gh pr view --json id,checks", 'Unknown JSON field: "checks"'),
            "gh pr view --json id,state",
        ],
        "gh pr view --json id,state",
    ),
    "a folder": (
        [("cargo build", NO_MANIFEST, 101), "cd api && cargo build"],
        "cd api && cargo build",
    ),
    "no cd": (
        [("cd api && make", "bash: cd: api: No such file or directory"), "make"],
        "make",
    ),
    "a variable": (
        [("./migrate", NO_URL), "DATABASE_URL=dev.db ./migrate"],
        "DATABASE_URL=dev.db ./migrate",
    ),
    "quotes": (
        [("grep -r a --include=*.go", NO_MATCH), "grep -r a '--include=*.go'"],
        "grep -r a '--include=*.go'",
    ),
    "a step between, among looks": (
        [("npm run lint", NO_TURBO, 127), "ls", "npm ci", "git status", "npm run lint"],
        "npm ci && npm run lint",
    ),
    "a step in the same line": (
        [("python app.py", NO_YAML), "pip install pyyaml && python app.py"],
        "pip install pyyaml && python app.py",
    ),
    "a script of the project": (
        [("./migrate", NO_URL), "./scripts/database.sh", "./migrate"],
        "./scripts/database.sh && ./migrate",
    ),
    "quotes around parentheses": (
        [
            ("git add app/(auth)", "bash: syntax error near unexpected token `('", 2),
            "git add 'app/(auth)'",
        ],
        "git add 'app/(auth)'",
    ),
    "an interpreter": (
        [("./up.sh", "bash: ./up.sh: Permission denied", 126), "bash up.sh"],
        "bash up.sh",
    ),
    "a successor": (
        [
            ("docker-compose up", "bash: docker-compose: command not found", 127),
            "docker compose up",
        ],
        "docker compose up",
    ),
    "the target's other name": (
        [("make check", "make: *** No rule to make target 'check'.  Stop.", 2), "make test"],
        "make test",
    ),
    "no --check": ([("black --check .", "would reformat a.py"), "black ."], "black ."),
    "the form that fixes": ([("ruff check .", UNUSED), "ruff check --fix ."], "ruff check --fix ."),
    "a command that gets as far as the tests": (
        [
            ("pytest", "bash: pytest: command not found", 127),
            ("uv run pytest", TESTS_FAIL),
            "sed -i s/1/2/ ledger.py",
            ("uv run pytest", TESTS_PASS, 0),
        ],
        "uv run pytest",
    ),
    "a pass long after the command got as far as the tests": (
        [
            ("pytest", "bash: pytest: command not found", 127),
            *[("uv run pytest", TESTS_FAIL)] * 12,
            ("uv run pytest", TESTS_PASS, 0),
        ],
        "uv run pytest",
    ),
    "a launcher, though a file was edited": (
        [("python app.py", NO_YAML), "sed -i s/1/2/ app.py", "uv run python app.py"],
        "uv run python app.py",
    ),
    "a pull, though a file was edited": (
        [("git push", REJECTED), "git pull --rebase", "sed -i s/1/2/ app.py", "git push"],
        "git pull --rebase && git push",
    ),
    "a formatter, for whichever file": (
        [("make lint", UNFORMATTED), "sed -i s/1/2/ app.py", "ruff format app.py", "make lint"],
        "ruff format FILE && make lint",
    ),
    "a step with its pipe": (
        [
            ("npm start", "Error: listen EADDRINUSE: address already in use :::3000"),
            "lsof -ti:3000 | xargs kill",
            "npm start",
        ],
        "lsof -ti:3000 | xargs kill && npm start",
    ),
    "an argument that a viewer lacked": (
        [
            ("sed -i s/a/b/ x.txt", 'sed: 1: "x.txt": extra characters at the end of x command'),
            "sed -i '' s/a/b/ x.txt",
        ],
        "sed -i '' s/a/b/ x.txt",
    ),
    "an option that is named without dashes": (
        [("./pack --minify", "Unknown argument: minify"), "./pack --compress"],
        "./pack --compress",
    ),
    "two dashes": (
        [("cargo test a b", "error: unexpected argument 'b' found"), "cargo test -- a b"],
        "cargo test -- a b",
    ),
    "the tool of a missing script": (
        [("npm run typecheck", 'npm error Missing script: "typecheck"'), "npx tsc --noEmit"],
        "npx tsc --noEmit",
    ),
    "a push before a pull request": (
        [
            ("gh pr create --fill", "pull request create failed: GraphQL: Head sha can't be blank"),
            "git push -u origin a",
            "gh pr create --fill",
        ],
        "git push -u origin a && gh pr create --fill",
    ),
    "the subcommand that failed, of two": (
        [("git add dist && git commit -m x", IGNORED), "git add -f dist && git commit -m x"],
        "git add -f dist",
    ),
    "the script that failed, of two": (
        [("npm run lint && npm run e2e", f"> lint\n{NO_TURBO}", 127), "npm ci", "npm run lint"],
        "npm ci && npm run lint",
    ),
}

NO_REMEDIES = {
    "fewer tests": [("pytest", TESTS_FAIL), ("pytest -k other", TESTS_PASS, 0)],
    "another file": [("pytest a.py", TESTS_FAIL), ("pytest b.py", TESTS_PASS, 0)],
    "fewer checks": [("ruff check .", UNUSED), "ruff check --ignore F401 ."],
    "no hooks": [("git commit -m x", UNUSED), "git commit --no-verify -m x"],
    "hooks switched off": [("git commit -m x", UNUSED), "HUSKY=0 git commit -m x"],
    "snapshots rewritten": [("jest", UNKNOWN_NAME), "jest -u"],
    "a dry run": [("make data", NO_URL), "make -n data"],
    "another job": [("npm run lint", NO_TURBO, 127), "npm run docs"],
    "another viewer": [("cat -A a.txt", "cat: illegal option -- A"), "sed -n 1p a.txt"],
    "another pattern": [("ls *.go", "zsh: no matches found: *.go"), "ls docs"],
    "help": [("./get --stat", WRONG_FLAG), "./get --help"],
    "another branch": [
        ("git checkout main", "fatal: 'main' is already used by worktree at '/a'"),
        "git checkout -b docs origin/main",
    ],
    "a file left out": [("git add a dist && git commit", IGNORED), "git add a && git commit"],
    "the network coming back": [("git fetch", NO_HOST), "git fetch --prune"],
    "staging meanwhile": [("git push", NO_HOST), "git add a.txt", "git push"],
    "a formatter, for a wrong name": [("tsc", UNKNOWN_NAME), "npm run format", "tsc"],
    "a folder, for a wrong name": [("tsc", UNKNOWN_NAME), "mkdir out", "tsc"],
    "looking at the remote": [("git push", REJECTED), "git remote -v", "git push"],
    "reading a setting": [("git push", REJECTED), "git config --get user.name", "git push"],
    "looking at containers": [("./migrate", NO_URL), "docker ps", "kubectl get pods", "./migrate"],
    "a form that never passed": [
        ("pytest", "bash: pytest: command not found", 127),
        ("uv run pytest", TESTS_FAIL),
        "sed -i s/1/2/ ledger.py",
        ("pytest", TESTS_PASS, 0),
    ],
    "a retry": [("./migrate", NO_URL), "./migrate"],
    "a louder retry": [("pytest", TESTS_FAIL), ("pytest -v", TESTS_PASS, 0)],
    "a stash": [("tsc", UNKNOWN_NAME), "git stash", "tsc", "git stash pop"],
    "an edit": [("tsc", UNKNOWN_NAME), "sed -i s/port/80/ a.ts", "tsc"],
    "an edit and a build": [("tsc", UNKNOWN_NAME), "echo >a.ts", "npm run build", "tsc"],
    "a source file removed": [("tsc", UNKNOWN_NAME), "rm a.ts", "tsc"],
    "a step that failed": [("./migrate", NO_URL), ("npm ci", "", 1), "./migrate"],
    "a pass that is not known": [("./migrate", NO_URL), "npm ci", ("./migrate | tail", "a", 0)],
    "cleaning up": [("rm a b", "rm: cannot remove 'a': No such file or directory"), "rm -f a b"],
    "too late": [("./migrate", NO_URL), *(f"./look {n}" for n in range(10)), "A=1 ./migrate"],
    "a count": [("./check", "Found 2 errors."), "npm ci", "./check"],
    "an exit code": [("./check", 'error: script "check" exited with code 1'), "npm ci", "./check"],
    "no cause": [("./check", "ERROR: Deployment failed!"), "npm ci", "./check"],
    "silence": [("./check", ""), "npm ci", "./check"],
}


@pytest.mark.parametrize("name", REMEDIES)
def test_what_made_the_difference_is_kept(store, name):
    runs, fix = REMEDIES[name]
    play(store, *runs)
    assert fixes(store) == [fix]
    assert known(store, runs[0][1]) == [fix]
    assert value(store, "SELECT count(*) FROM lessons") == 0


@pytest.mark.parametrize("name", NO_REMEDIES)
def test_these_are_no_remedy(store, name):
    play(store, *NO_REMEDIES[name])
    assert fixes(store) == []


def test_another_conversations_pass_teaches_nothing(store):
    play(store, ("./migrate", NO_URL))
    play(store, "DATABASE_URL=dev.db ./migrate", conversation="second")
    assert fixes(store) == []


def test_each_of_two_missing_modules_gets_its_own_step(store):
    play(store, ("python app.py", NO_YAML), "pip install pyyaml", ("python app.py", NO_TOML))
    play(store, "pip install toml", "python app.py")
    assert known(store, NO_YAML) == ["pip install pyyaml && python app.py"]
    assert known(store, NO_TOML) == ["pip install toml && python app.py"]
    assert known(store, NO_YAML.replace("yaml", "numpy")) == []


def test_a_remedy_comes_for_the_same_error_on_another_branch(store):
    def rejected(branch):
        return f"To example.com:shop.git\n ! [rejected]  {branch} -> {branch} (fetch first)\n"

    play(store, ("git push", rejected("main")), "git pull --rebase", "git push")
    assert known(store, rejected("fix/rounding")) == ["git pull --rebase && git push"]


@pytest.mark.parametrize(
    "runs",
    [
        REMEDIES["another program"][0],
        REMEDIES["another flag"][0],
        [
            ("cd t && cargo test", log("cargo_test/failures"), 101),
            ("cargo test --manifest-path t/Cargo.toml", log("cargo_test/passing"), 0),
        ],
    ],
)
def test_another_command_for_the_same_job_closes_the_incident(store, runs):
    play(store, *runs)
    assert {row[0] for row in store.execute("SELECT closed_at NOTNULL FROM incidents")} == {1}


def test_conversations_are_counted_and_a_remedy_that_fails_twice_goes_quiet(store):
    failure = ("npm run lint", NO_TURBO, 127)
    works, fails = (failure, "npm ci", "npm run lint"), (failure, "npm ci", failure)
    play(store, *works, *works)
    assert counts(store) == (1, 0)
    play(store, *works, conversation="second")
    play(store, *fails, conversation="third")
    assert (counts(store), len(known(store, NO_TURBO))) == ((2, 1), 1)
    play(store, *fails, conversation="fourth")
    assert (counts(store), known(store, NO_TURBO)) == ((2, 2), [])
    assert rows(store, "SELECT * FROM reflect_briefing") == []
    play(store, *works, conversation="fifth")
    assert (counts(store), len(known(store, NO_TURBO))) == ((3, 2), 1)


def test_no_secret_or_long_text_is_stored(store):
    secret, prose = "k3Yq9Zx81Lm0Pq7w", "a long sentence that nobody wants to see stored again"
    for line in (f"./post --title '{prose}'", f"./post <<END\n{prose}\nEND"):
        play(store, (line, NO_URL), f"API_TOKEN={secret} {line}", conversation=line[:9])
    stored = str([rows(store, f"SELECT * FROM {table}") for table in ("remedies", "open_mistakes")])
    assert "API_TOKEN=" in stored
    assert secret not in stored
    assert "nobody" not in stored


def test_the_error_is_kept_without_the_interpreters_folder(store):
    error = "/opt/conda/envs/shop/bin/python3: No module named pytest"
    play(store, ("python3 -m pytest", error), "pip install pytest", "python3 -m pytest")
    assert value(store, "SELECT error FROM remedies") == "python3: No module named pytest"


def test_a_forgotten_remedy_is_not_learned_again(store):
    play(store, *REMEDIES["a variable"][0])
    store.execute("DELETE FROM remedies")
    play(store, *REMEDIES["a variable"][0], conversation="second")
    assert fixes(store) == []


def test_the_briefing_is_short_and_puts_the_commonest_mistake_first(store):
    for name, (runs, _) in REMEDIES.items():
        play(store, *runs, conversation=name)
    play(store, *REMEDIES["a variable"][0], conversation="again")
    lines = [row[0] for row in store.execute("SELECT line FROM reflect_briefing")]
    assert "DATABASE_URL=dev.db ./migrate" in lines[1]
    assert 2 < len(lines) <= 4


@pytest.mark.parametrize(
    "runs",
    [
        [("python app.py", NO_YAML), "uv add pyyaml", "python app.py"],
        [("git push", REJECTED), "git push -f"],
        [("pytest", TESTS_FAIL), "make build", ("pytest", TESTS_PASS, 0)],
        [("./migrate", NO_URL), "open -a Postgres", "./migrate"],
        [("vault run -- make", NO_URL), "make"],
    ],
)
def test_what_may_suit_one_occasion_is_in_the_briefing_once_it_has_worked_again(store, runs):
    play(store, *runs)
    assert len(known(store, runs[0][1])) == 1
    assert rows(store, "SELECT * FROM reflect_briefing") == []
    play(store, *runs, conversation="second")
    assert rows(store, "SELECT * FROM reflect_briefing") != []


def test_removing_a_path_is_offered_only_for_an_error_about_it(store):
    def stray(folder):
        return f"{folder}/a.ts(1,1): error TS2304: Cannot find name 'port'.\n"

    play(store, ("tsc", stray("tmp/first")), "rm -rf tmp/first", "tsc")
    assert known(store, stray("tmp/first")) == ["rm -rf tmp/first && tsc"]
    assert known(store, stray("tmp/second")) == []


def test_leaving_out_a_cd_says_where_the_shell_was(store):
    insert = "INSERT INTO runs (command, output, exit_code, directory) VALUES (?, ?, ?, 'api')"
    store.execute(insert, ("cd api && make", "bash: cd: api: No such file or directory", 1))
    store.execute(insert, ("make", "", 0))
    assert fixes(store) == ["make # the shell was already in api"]


def test_a_long_error_loses_its_paths_before_its_reason(store):
    error = REJECTED.replace("main", "someone/a-branch-with-a-very-long-name")
    play(store, ("git push", error), "git pull --rebase", "git push")
    assert "(fetch first)" in rows(store, "SELECT line FROM reflect_briefing")[1]["line"]


def test_incidents_expire_and_passes_are_dropped(store):
    insert = "INSERT INTO runs (command, output, exit_code, created_at) VALUES (?, ?, ?, ?)"
    store.execute(insert, ("tsc", UNKNOWN_NAME, 2, "2026-01-01T00:00:00Z"))
    store.execute(insert, ("make", "", 0, "2026-01-02T00:00:00Z"))
    assert value(store, "SELECT expired_at FROM incidents") is None
    store.execute("INSERT INTO run_log (id, created_at) SELECT 5001, '2026-01-03T00:00:00Z'")
    store.execute(insert, ("make", "", 0, "2026-02-01T00:00:00Z"))
    assert value(store, "SELECT expired_at NOTNULL AND closed_at ISNULL FROM incidents")
    assert [row[0] for row in store.execute("SELECT id FROM runs")] == [1, 5001, 5002]
