import sqlite3

import pytest
from support import failure, learn, recalled, rows, value

YAML = "ModuleNotFoundError: No module named 'yaml'"


def cue(store, lesson, kind, text=None):
    store.execute("INSERT INTO cues VALUES (?, ?, ?)", (lesson, kind, text))


def cues(store):
    return sorted(tuple(row) for row in store.execute("SELECT kind, value FROM cues"))


def cued(store, kind, subject=None):
    found = rows(store, "SELECT lesson FROM reflect_cued_lessons(?, ?)", kind, subject)
    return [row["lesson"] for row in found]


def known(store, message):
    sql = "SELECT matched_by FROM reflect_known_lessons(json_object('evaluator', 'auto',"
    sql += " 'errors', json_array(json_object('message', ?))))"
    return [row["matched_by"] for row in rows(store, sql, message)]


@pytest.fixture
def lesson(store):
    return learn(store, "Advice")["lesson_id"]


def test_cues_are_set_listed_and_removed(store, lesson):
    for _ in range(2):
        cue(store, lesson, "files", "*.sql, src/{a,b}/**")
        cue(store, lesson, "guard", " npm   install ")
        cue(store, lesson, "always")
        cue(store, lesson, "error", YAML)
        assert cues(store) == [
            ("always", ""),
            ("error", YAML),
            ("files", "*.sql"),
            ("files", "src/{a,b}/**"),
            ("guard", "npm install"),
        ]
        assert (cued(store, "always"), known(store, YAML)) == (["Advice"], ["error"])
        store.execute("DELETE FROM cues")
        assert (cues(store), cued(store, "always"), known(store, YAML)) == ([], [], [])
    assert value(store, "SELECT count(*) FROM eval_signals") == 1


@pytest.mark.parametrize(
    ("kind", "text", "complaint"),
    [
        ("smell", "x", "kind must be"),
        (None, "x", "kind must be"),
        ("files", " ", "files must be a glob"),
        ("guard", None, "first words of one command"),
        ("guard", "cd x && make", "first words of one command"),
        ("error", "", "error is empty"),
    ],
)
def test_a_bad_cue_is_refused(store, lesson, kind, text, complaint):
    with pytest.raises(sqlite3.Error, match=complaint):
        cue(store, lesson, kind, text)


def test_a_cue_needs_its_lesson(store):
    with pytest.raises(sqlite3.Error, match="no lesson has that id"):
        cue(store, "nobody", "always")


def test_a_secret_in_a_cue_is_not_stored(store, lesson):
    cue(store, lesson, "guard", "deploy --password hunter2hunter2")
    cue(store, lesson, "error", "cannot reach postgres://al:hunter2hunter2@db")
    assert "hunter2" not in "".join(store.iterdump())


@pytest.mark.parametrize(
    ("guard", "line", "stops"),
    [
        ("npm install", "npm install", True),
        ("npm install", "cd web && CI=1 sudo -u ci /usr/bin/npm install x | tail", True),
        ("npm install", "if true; then timeout 5 npm --silent install; fi", True),
        ("npm install", "bash -lc 'cd web; npm install'", True),
        ("npm install", 'log="$(cd web && npm install 2>&1)"', True),
        ("npm install", "echo '$(npm install)' \"$(date) npm install\"", False),
        ("npm install", "git commit -m \"$(cat <<'END'\nnpm install (x)\nEND\n)\"", False),
        ("npm install", "npm installer", False),
        ("npm install", "pnpm install", False),
        ("npm install", "echo npm install; git commit -m 'npm install'", False),
        ("npm install", "cat <<END\nnpm install\nEND", False),
        ("pip install", "python3 -m pip install x", True),
        ("sudo rm", "sudo rm x", True),
        ("sudo rm", "rm x", False),
        ("git push --force", "git -C api push --force origin", True),
        ("git push --force", "git push --force-with-lease", False),
        ("./deploy.sh", "./deploy.sh prod", True),
    ],
)
def test_a_guard_stops_commands_that_begin_so(store, lesson, guard, line, stops):
    cue(store, lesson, "guard", guard)
    assert bool(cued(store, "guard", line)) == stops


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("*.sql", "db/migrations/1.sql", True),
        ("*.sql", "/elsewhere/1.sql", False),
        ("db/*.sql", "/shop/db/1.sql", True),
        ("db/*.sql", "db/old/1.sql", False),
        ("db/*.sql", "api/db/1.sql", False),
        ("./db/", "db/old/1.sql", True),
        ("/shop/db/*.sql", "db/1.sql", True),
        ("/shop/setup.py", "lib/setup.py", False),
        ("/setup.py", "lib/setup.py", False),
        ("src/**/*.{ts,tsx}", "src/a.tsx", True),
        ("src/**/*.{ts,tsx}", "src/a/b/c.ts", True),
        ("src/**/*.{ts,tsx}", "src/a.js", False),
        ("app/[id]/*", "app/[id]/page.ts", True),
        ("{a,b}" * 100, "c", False),
    ],
)
def test_a_glob_starts_at_the_root(store, lesson, glob, path, matches):
    store.execute("SELECT reflect_use_project('/shop')")
    cue(store, lesson, "files", glob)
    assert bool(cued(store, "files", path)) == matches


@pytest.mark.parametrize(
    ("text", "message", "comes"),
    [
        ("No module named 'yaml' means: install PyYAML", YAML, True),
        ("On `no module named yaml`, install PyYAML", YAML, True),
        ("No module named 'yaml' means: install PyYAML", YAML.replace("yaml", "toml"), False),
        ("No module named 'yaml.cyaml' means: build it", YAML, False),
        ("Keep the yaml module named as it is", YAML, False),
        ("KeyError: 'user_id' means an old fixture", "KeyError: 'user_id'", True),
        (
            "Cannot find module '@shop/db' means: build it",
            "Cannot find module '@shop/db' or its corresponding type declarations.",
            True,
        ),
        (
            "Property 'id' does not exist on type 'User': use uid",
            "Property 'age' does not exist on type 'User'.",
            False,
        ),
        ("tsc: command not found means: use npx", "bash: tsc: command not found", True),
        ("tsc: command not found means: use npx", "bash: jq: command not found", False),
        ('If "address already in use", stop it', "listen: address already in use :::80", True),
        ("The address already in use is ours", "listen: address already in use :::80", False),
    ],
)
def test_a_lesson_that_quotes_an_error_comes_for_it(store, text, message, comes):
    learn(store, text)
    assert known(store, message) == ["quote"] * comes


def test_part_of_a_message_serves_as_an_error_cue(store, lesson):
    cue(store, lesson, "error", "refused on port 543")
    assert known(store, "psql: connection refused on port 543 (is it running?)") == ["quote"]
    assert known(store, "psql: connection refused on port 5432") == []


def test_an_edit_keeps_the_id_and_votes(store):
    lesson = learn(store, "Call parseDaet first", "read a date", tags="a")["lesson_id"]
    store.execute("INSERT INTO votes (lesson_id, helpful) VALUES (?, 1)", (lesson,))
    for text in ("Call zzz", "Call readClock first"):
        store.execute("UPDATE lessons SET lesson = ?, tags = 'b, c'", (text,))
    assert rows(store, "SELECT id, task, tags, validation_count FROM lessons") == [
        {"id": lesson, "task": "read a date", "tags": '["b","c"]', "validation_count": 1}
    ]
    assert (recalled(store, "clock"), recalled(store, "daet")) == (["Call readClock first"], [])
    assert learn(store, "Call readClock first", tags="d")["is_duplicate"]
    cue(store, lesson, "always")
    assert value(store, "SELECT tags FROM lessons") == '["b","c","d"]'


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ("lesson = ' '", "lesson is empty"),
        ("task = NULL", "task is required"),
        ("outcome = 'meh'", "outcome must be"),
        ("confidence = 1", "only task, critique"),
    ],
)
@pytest.mark.usefixtures("lesson")
def test_a_bad_edit_is_refused(store, change, complaint):
    with pytest.raises(sqlite3.Error, match=complaint):
        store.execute(f"UPDATE OR IGNORE lessons SET {change}")


def test_a_successor_inherits_what_it_does_not_give(store):
    old = learn(store, "Use npm", "install", tags="js", signals=failure(YAML))["lesson_id"]
    cue(store, old, "guard", "yarn")
    store.execute("INSERT INTO lessons (lesson, supersedes) VALUES ('Use pnpm', ?)", (old[-8:],))
    assert rows(store, "SELECT task, tags FROM lessons") == [{"task": "install", "tags": '["js"]'}]
    assert cued(store, "guard", "yarn add x") == ["Use pnpm"]
    store.execute("DELETE FROM all_lessons WHERE id = ?", (old,))
    assert YAML in value(store, "SELECT signals FROM lessons")


def test_a_chain_of_successors_grows_linearly(store):
    last = None
    for number in range(20):
        signals = failure(f"NameError: name 'n{chr(97 + number)}' is not defined")
        last = learn(store, f"Advice {number}", signals=signals, supersedes=last)["lesson_id"]
    assert value(store, "SELECT count(*) FROM eval_signals") == 20
    assert value(store, "SELECT count(*) FROM lesson_errors") == 20
    assert value(store, "SELECT json_array_length(signals) FROM lessons") == 20


def test_an_unlinked_error_stays_away_from_a_successor(store):
    old = learn(store, "Advice", signals=failure(YAML))["lesson_id"]
    store.execute("DELETE FROM cues")
    new = learn(store, "Better words", supersedes=old)["lesson_id"]
    assert known(store, YAML) == []
    learn(store, "The best text", supersedes=new, signals=failure(YAML))
    assert known(store, YAML) == ["error"]


def test_a_lesson_is_stale_while_a_path_that_it_names_is_gone(store, tmp_path):
    (tmp_path / "services/sched").mkdir(parents=True)
    store.execute("SELECT reflect_use_project(?)", (str(tmp_path),))
    learn(store, "For pytest, cd services/sched. Never add and/or a.b", "run pytest")
    assert rows(store, "SELECT * FROM stale_lessons") == []
    (tmp_path / "services/sched").rename(tmp_path / "services/cron")
    assert value(store, "SELECT missing_path FROM stale_lessons") == "services/sched"
    assert "services/sched no longer" in value(store, "SELECT caveat FROM reflect_recall('pytest')")
    store.execute("UPDATE lessons SET lesson = replace(lesson, 'sched', 'cron')")
    assert rows(store, "SELECT * FROM stale_lessons") == []
    (tmp_path / "services/cron").rmdir()
    assert value(store, "SELECT missing_path FROM stale_lessons") == "services/cron"


@pytest.mark.parametrize("spelling", ["db/old/*.sql", "db/old/{a,b}.sql", "**db/old**"])
def test_the_folder_of_a_glob_is_a_path(store, tmp_path, spelling):
    (tmp_path / "db/old").mkdir(parents=True)
    store.execute("SELECT reflect_use_project(?)", (str(tmp_path),))
    learn(store, f"Never edit {spelling} by hand")
    (tmp_path / "db/old").rmdir()
    assert value(store, "SELECT missing_path FROM stale_lessons") == "db/old"
